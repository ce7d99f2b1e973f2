// Moves one tensor's part of a tile between its memory and a dense L1 buffer.
#ifndef LW_ENGINE_STAGE_H
#define LW_ENGINE_STAGE_H

#include "targets/target.h"

// Part of a tensor, innermost dimension first. A zero stride is a broadcast.
typedef struct lw_box {
  char* data;
  lw_format format;
  size_t rank;
  size_t size[LW_NEST_RANK];
  ptrdiff_t stride[LW_NEST_RANK];
} lw_box;

// Adds a dimension outside the others, merging it with the last where it can.
static inline void lw_extend_box(lw_box* box, size_t size, ptrdiff_t stride) {
  const size_t rank = box->rank;
  if (size == 1) return;
  if (rank > 0 && (size_t)stride == (size_t)box->stride[rank - 1] * box->size[rank - 1]) {
    box->size[rank - 1] *= size;
    return;
  }
  box->size[rank] = size;
  box->stride[rank] = stride;
  box->rank++;
}

// LW_STEP_WIDEN or LW_STEP_NARROW, between rows of a stored type and dense f32.
void lw_convert(lw_step_kind kind, const lw_format* format, lw_rows stored, float* values,
                size_t rows, size_t columns);

// In both, the buffer holds f32 if `converts`, and otherwise the stored type. It and the scratch
// have room for the whole box as f32, and padding.
void lw_fetch(const lw_target* target, const lw_box* box, bool converts, float* buffer,
              float* scratch);

// The buffer has no entries for the box's broadcast dimensions.
void lw_put(const lw_target* target, const lw_box* box, bool converts, float* buffer,
            float* scratch);

// Sums a buffer over the box's broadcast dimensions, and returns how many values are left.
size_t lw_fold(const lw_target* target, const lw_box* box, float* buffer);

#endif
