// Runs batch norm on the CPU: its passes, and the per-channel arithmetic between them.
#ifndef LW_ENGINE_BATCH_NORM_H
#define LW_ENGINE_BATCH_NORM_H

#include "engine/schedule.h"
#include "parallel/fork.h"

// Tensor 0 of the pass is x. The phases of its program are, by mode:
//   inference            normalise
//   training             moments, normalise
//   inference gradient   the sums, if wanted, and the other gradients
//   training gradient    moments (run only if a saved mean is too coarse), sums, dx if wanted
typedef struct lw_batch_norm_job {
  lw_schedule* schedule;
  lw_channels arrays;
  size_t channels;
  double* partial_sums;
  // Where training samples x for its first centres, in bytes.
  ptrdiff_t channel_stride, first_sample, sample_stride;
} lw_batch_norm_job;

// Schedules the pass, given the slot of any coefficient in it.
void lw_schedule_batch_norm(lw_batch_norm_job* job, lw_pass* pass, lw_slot_id coefficient);

// Each is an lw_job on an lw_batch_norm_job.
void lw_run_inference(const void* argument, const lw_team* team);
void lw_run_training(const void* argument, const lw_team* team);
void lw_run_inference_gradient(const void* argument, const lw_team* team);
void lw_run_training_gradient(const void* argument, const lw_team* team);
void lw_run_empty_batch(const void* argument, const lw_team* team);

#endif
