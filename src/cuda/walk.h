// Launch geometry: how the threads of a grid share a nest. Nothing here calls CUDA.
//
// A nest is seen as `lines` of `length` positions. A line is what one sum runs over, such as a
// channel; without sums or a transpose there is just one. Block (x, y) takes the x-th group of
// lines, and of their spans of positions the y-th, then every `splits`-th. In a span, each thread
// takes a few packs of 4 or 8 elements.
#ifndef LW_CUDA_WALK_H
#define LW_CUDA_WALK_H

#include "plan/format.h"
#include "plan/nest.h"

enum {
  LW_BLOCK_THREADS = 256,
  LW_QUAD = 4,             // the lanes of most packs
  LW_TILE_BITS = 5,        // a transposing block takes 2^5 lines, and as many positions per pack
  LW_RESIDENT_BLOCKS = 2,  // of any kernel, on one multiprocessor
  LW_MAX_CLUSTER = 8,
  LW_MAX_SPLIT_GROUPS = 1024,
};

typedef struct lw_gpu {
  unsigned multiprocessors;
  bool has_clusters;
} lw_gpu;

// n / divisor is (the high half of 2n * multiplier) >> shift, for an n whose top bit is clear.
typedef struct lw_divisor {
  uint64_t multiplier;
  uint32_t short_multiplier;
  uint32_t shift;
} lw_divisor;

lw_divisor lw_make_divisor(uint64_t divisor);

// Where the lanes of a pack lie.
typedef enum lw_packing {
  LW_SPACED,  // a whole block's positions apart, so that single accesses coalesce
  LW_ALONG,   // at adjacent positions
  LW_ACROSS,  // on adjacent lines
} lw_packing;

typedef struct lw_walk {
  uint64_t lines, length;
  uint32_t groups, splits, threads;  // the grid and the block
  // Bits of a thread's index, from the lowest: so many of its position, so many of its line, and
  // the rest of its position.
  uint32_t low_bits, line_bits;
  uint32_t span;
  uint32_t line_dimension, rank;  // the dimensions of a position come first, then those of a line
  lw_packing packing;
  bool is_wide;                       // needs 64-bit indices
  lw_divisor divisors[LW_NEST_RANK];  // the product of the sizes that a dimension lies outside
} lw_walk;

// The offset of a position, or of a line, is the sum of index / divisor * weight over its
// dimensions, in elements and wrapping. A dimension that continues the one inside it weighs zero.
typedef struct lw_operand {
  char* data;  // NULL: absent
  uint64_t weights[LW_NEST_RANK];
  float quantization[3];  // the parameters to widen an input, or to narrow an output
  uint8_t dtype, size;
  bool is_packed;      // a pack is one aligned access
  bool is_transposed;  // an input that is dense from line to line
} lw_operand;

typedef enum lw_walk_kind {
  LW_MAP_WALK,      // blocks are independent
  LW_TILE_WALK,     // and turn their transposed inputs in shared memory
  LW_CHANNEL_WALK,  // or first compute something for each line
  LW_SUM_WALK,      // the blocks of a group add up each line
} lw_walk_kind;

typedef struct lw_walk_request {
  lw_walk_kind kind;
  const lw_nest* nest;
  const lw_format* formats;
  unsigned line_dimensions;  // a mask of the nest's
  unsigned outputs, sums;    // masks of its tensors; a sum is an output too
  size_t lead;               // the tensor whose accesses matter most
  unsigned lanes;
  unsigned packs, threads;  // at most
} lw_walk_request;

bool lw_needs_wide_indices(const lw_nest* nest, const lw_format* formats);

// The mask of the dimensions along which a tensor moves.
unsigned lw_dimensions_of(const lw_nest* nest, size_t tensor);

// The line dimensions of an LW_TILE_WALK, or zero if no input would gain from one.
unsigned lw_tile_dimensions(const lw_nest* nest, const lw_format* formats, unsigned outputs);

// Writes an operand for each tensor of the nest, which must have elements.
void lw_plan_walk(const lw_gpu* gpu, const lw_walk_request* request, lw_walk* walk,
                  lw_operand* operands);

// Whether the blocks of each group of an LW_SUM_WALK should run together, as a block or a cluster,
// and so can wait for each other.
bool lw_groups_run_together(const lw_gpu* gpu, const lw_walk* walk);

#endif
