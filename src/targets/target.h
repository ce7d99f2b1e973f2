// What one ISA's kernels offer to the rest of the library.
#ifndef LW_TARGETS_TARGET_H
#define LW_TARGETS_TARGET_H

#include "plan/program.h"
#include "plan/tiling.h"

// A step has up to three kernels. For one with per-channel slots, kernel 0 takes them per column
// and kernel 1 per row. For the others, kernel k takes input k - 1 as one value per row.
enum { LW_VARIANTS = 3 };
typedef lw_kernel lw_kernel_table[LW_STEP_END][LW_VARIANTS];

// A cursor over the rows of a later tile, for a kernel to prefetch. It may pass the tensor's end.
typedef struct lw_cursor {
  uintptr_t at, row_end;
  uintptr_t element_size, row_bytes, pitch;
  struct lw_cursor* next;  // in a ring
} lw_cursor;

enum { LW_LOOKAHEAD_UNIT = 256 };

typedef struct lw_lookahead {
  lw_cursor* turn;
  size_t credit;
} lw_lookahead;

// Two dimensions of a tensor or buffer, with any byte steps.
typedef struct lw_plane {
  char* data;
  ptrdiff_t step, pitch;  // between columns, and between rows
} lw_plane;

// Batch norm's per-channel arrays. None is NULL; an output may be exactly an input.
typedef struct lw_channels {
  const float *scale, *bias;
  const float *mean, *spread;  // saved mean and invstd in a training gradient; else running
  float *new_mean, *new_variance, *saved_mean, *saved_invstd, *dscale, *dbias;
  float *centre, *gain, *offset, *slope, *intercept, *invstd, *excess;  // scratch
  float epsilon, batch_weight;
  double inverse_count;
  double running_variance_factor;
} lw_channels;

enum { LW_CENTRE_SAMPLES = 4 };

// Each works on `count` channels from `first`; sums[k][0] belongs to the first of them.
typedef struct lw_channel_kernels {
  void (*from_running)(const lw_channels* c, size_t first, size_t count);
  // Returns whether any saved mean is too coarse.
  bool (*from_saved)(const lw_channels* c, size_t first, size_t count);
  void (*refine_saved)(const lw_channels* c, size_t first, size_t count, double* const* sums);
  // Sets the centres from [LW_CENTRE_SAMPLES][count] values of x.
  void (*from_samples)(const lw_channels* c, size_t first, size_t count, const float* samples);
  // Moves the centres that are too far from their means, and returns whether there were any.
  bool (*recentre)(const lw_channels* c, size_t first, size_t count, double* const* sums);
  void (*from_moments)(const lw_channels* c, size_t first, size_t count, double* const* sums);
  void (*gradients)(const lw_channels* c, size_t first, size_t count, double* const* sums);
} lw_channel_kernels;

typedef struct lw_target {
  // Enters its kernels in the table of the type that they read and write. An extension of the ISA
  // below it has nothing else, and no lanes.
  void (*install)(lw_kernel_table* tables);
  size_t lanes;

  void (*copy)(const lw_plane* to, const lw_plane* from, size_t rows, size_t columns,
               size_t element_size);
  // [outer][inner] -> [outer][repeats][inner], into a padded buffer.
  void (*spread)(float* to, const float* from, size_t outer, size_t repeats, size_t inner);
  // [outer][repeats][inner] -> [outer][inner] by pairwise sums, within a padded buffer.
  void (*fold)(float* values, size_t outer, size_t repeats, size_t inner);
  void (*accumulate)(double* totals, const float* values, size_t count);
  void (*stream_fence)(void);
  lw_channel_kernels channels;
} lw_target;

#endif
