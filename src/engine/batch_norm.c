#include "engine/batch_norm.h"

#include <math.h>

#include "base/compiler.h"
#include "base/integers.h"
#include "engine/reduce.h"
#include "engine/stage.h"

enum { SAMPLED_AT_ONCE = 256, MOST_RECENTRINGS = 3 };

void lw_schedule_batch_norm(lw_batch_norm_job* job, lw_pass* pass, lw_slot_id coefficient) {
  const lw_nest* nest = &pass->nest;
  // The samples lie on a diagonal, so that they come from several images and places in them.
  job->channel_stride = job->first_sample = job->sample_stride = 0;
  for (size_t d = 0; nest->count > 0 && d < nest->rank; d++) {
    if (nest->stride[d][coefficient] != 0) {
      job->channel_stride = nest->stride[d][0];
    } else {
      const ptrdiff_t spacing = (ptrdiff_t)(nest->size[d] / LW_CENTRE_SAMPLES);
      job->first_sample += spacing / 2 * nest->stride[d][0];
      job->sample_stride += spacing * nest->stride[d][0];
    }
  }
  lw_make_schedule(job->schedule, pass);
}

typedef struct channel_range {
  size_t first, count;
} channel_range;

static channel_range channels_of(const lw_batch_norm_job* job, const lw_scope* scope) {
  const size_t kept = job->schedule->tiling.kept;
  const size_t first = scope->first_group * kept;
  return (channel_range){first, lw_min(scope->groups * kept, job->channels - first)};
}

static LW_NOINLINE void guess_centres(const lw_batch_norm_job* job, channel_range range) {
  const lw_pass* pass = job->schedule->pass;
  const lw_target* target = job->schedule->target;
  _Alignas(64) float samples[2][LW_CENTRE_SAMPLES * SAMPLED_AT_ONCE + LW_BUFFER_PADDING];
  const size_t end = range.first + range.count;
  for (size_t first = range.first; first < end; first += SAMPLED_AT_ONCE) {
    const size_t count = lw_min(end - first, SAMPLED_AT_ONCE);
    lw_box box;
    box.data = pass->nest.data[0] + job->first_sample + (ptrdiff_t)first * job->channel_stride;
    box.format = pass->program.formats[0];
    box.rank = 0;
    lw_extend_box(&box, count, job->channel_stride);
    lw_extend_box(&box, LW_CENTRE_SAMPLES, job->sample_stride);
    lw_fetch(target, &box, box.format.dtype != LW_F32, samples[0], samples[1]);
    target->channels.from_samples(&job->arrays, first, count, samples[0]);
  }
}

static void train(const void* argument, const lw_scope* scope) {
  const lw_batch_norm_job* job = argument;
  const lw_channel_kernels* kernels = &job->schedule->target->channels;
  const channel_range range = channels_of(job, scope);
  guess_centres(job, range);
  int recentrings = 0;
  do {
    lw_sum(scope, 0);
  } while (recentrings++ < MOST_RECENTRINGS &&
           kernels->recentre(&job->arrays, range.first, range.count, scope->totals));
  kernels->from_moments(&job->arrays, range.first, range.count, scope->totals);
  lw_apply(scope, 1);
}

static void differentiate_training(const void* argument, const lw_scope* scope) {
  const lw_batch_norm_job* job = argument;
  const lw_channel_kernels* kernels = &job->schedule->target->channels;
  const channel_range range = channels_of(job, scope);
  if (kernels->from_saved(&job->arrays, range.first, range.count)) {
    lw_sum(scope, 0);
    kernels->refine_saved(&job->arrays, range.first, range.count, scope->totals);
  }
  lw_sum(scope, 1);
  kernels->gradients(&job->arrays, range.first, range.count, scope->totals);
  if (job->schedule->pass->program.phase_count > 2) lw_apply(scope, 2);
}

static void differentiate_inference(const void* argument, const lw_scope* scope) {
  const lw_batch_norm_job* job = argument;
  const lw_channel_kernels* kernels = &job->schedule->target->channels;
  const channel_range range = channels_of(job, scope);
  kernels->from_running(&job->arrays, range.first, range.count);
  lw_sum(scope, 0);
  kernels->gradients(&job->arrays, range.first, range.count, scope->totals);
}

void lw_run_inference(const void* argument, const lw_team* team) {
  const lw_batch_norm_job* job = argument;
  job->schedule->target->channels.from_running(&job->arrays, 0, job->channels);
  lw_run_pass(job->schedule, team);
}

void lw_run_training(const void* argument, const lw_team* team) {
  const lw_batch_norm_job* job = argument;
  lw_for_each_scope(job->schedule, job->partial_sums, team, train, job);
}

void lw_run_inference_gradient(const void* argument, const lw_team* team) {
  const lw_batch_norm_job* job = argument;
  if (job->schedule->tiling.sums == 0) {
    lw_run_inference(job, team);
  } else {
    lw_for_each_scope(job->schedule, job->partial_sums, team, differentiate_inference, job);
  }
}

void lw_run_training_gradient(const void* argument, const lw_team* team) {
  const lw_batch_norm_job* job = argument;
  lw_for_each_scope(job->schedule, job->partial_sums, team, differentiate_training, job);
}

void lw_run_empty_batch(const void* argument, const lw_team* team) {
  const lw_batch_norm_job* job = argument;
  const lw_channels* c = &job->arrays;
  for (size_t i = 0; i < job->channels; i++) {
    const float mean = c->mean[i];
    const float variance = c->spread[i];
    c->new_mean[i] = mean;
    c->new_variance[i] = variance;
    c->saved_invstd[i] = 1 / sqrtf(c->epsilon);
    c->saved_mean[i] = c->dscale[i] = c->dbias[i] = 0;
  }
}
