// The programs of batch norm's four modes. engine/batch_norm.h lists their phases.
#ifndef LW_OPERATORS_BATCH_NORM_PROGRAM_H
#define LW_OPERATORS_BATCH_NORM_PROGRAM_H

#include "plan/pass.h"
#include "targets/target.h"

// Checked views of a setup call. One that is absent has no data.
typedef struct lw_batch_norm_tensors {
  const lw_view *x, *residual, *dy;
  const lw_view* result;  // y or dx
  const lw_view* dresidual;
  size_t channel_axis;
  bool wants_sums;  // dscale or dbias
} lw_batch_norm_tensors;

// Each writes the started program and completes the pass. They return the slot of a coefficient.
lw_slot_id lw_write_batch_norm(lw_pass* pass, const lw_batch_norm_config* config,
                               const lw_batch_norm_tensors* tensors, const lw_channels* arrays);
lw_slot_id lw_write_batch_norm_backward(lw_pass* pass, const lw_batch_norm_config* config,
                                        const lw_batch_norm_tensors* tensors,
                                        const lw_channels* arrays);

#endif
