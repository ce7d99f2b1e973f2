// A pass made ready for the CPU: its tiles, and a kernel for each step.
#ifndef LW_ENGINE_SCHEDULE_H
#define LW_ENGINE_SCHEDULE_H

#include "plan/pass.h"
#include "plan/tiling.h"
#include "targets/target.h"

typedef struct lw_schedule {
  lw_pass* pass;
  const lw_target* target;
  bool is_one_call;    // a single kernel call does it all
  bool is_copy;        // of strided tensor 0 to tensor 1, which needs no buffer between them
  bool streams;        // some step's stores bypass the caches
  unsigned converted;  // the tensors that kernels see as f32 but are stored otherwise
  float work;          // nanoseconds on one fast core: a guess that errs low
  size_t lookahead_dimension, lookahead_distance;
  unsigned prefetched[LW_MAX_PHASES];  // masks of tensors
  lw_tiling tiling;
} lw_schedule;

// Also sets the CPU's fields in the pass's steps and slots.
void lw_make_schedule(lw_schedule* schedule, lw_pass* pass);

#endif
