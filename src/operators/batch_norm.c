// Batch norm: checks its arguments, and binds them.
#include "engine/batch_norm.h"

#include <float.h>
#include <inttypes.h>

#include "base/integers.h"
#include "engine/reduce.h"
#include "operators/batch_norm_program.h"
#include "operators/functions.h"
#include "operators/operator.h"
#include "plan/overlap.h"

// Rows of per-channel floats. The last three stand in for the arrays that a caller leaves out.
enum { CENTRE, GAIN, OFFSET, SLOPE, INTERCEPT, INVSTD, EXCESS, ONES, ZEROS, DISCARDED, ROWS };

typedef struct batch_norm_operator {
  lw_operator base;
  lw_batch_norm_config config;
  lw_batch_norm_job job;
  lw_task task;
  _Alignas(64) float rows[];
} batch_norm_operator;

// Padded so that the rows start on cache lines, and do not all share their L1 sets.
static size_t row_length(size_t channels) { return lw_round_up(channels, 16) | 16; }

static float* row(batch_norm_operator* self, size_t index) {
  return self->rows + index * row_length(self->job.channels);
}

static lw_status check_config(const lw_batch_norm_config* config) {
  LW_TRY(lw_check_format((lw_format){config->dtype, config->x_quantization}, "x"));
  LW_TRY(lw_check_format((lw_format){config->dtype, config->y_quantization}, "y"));
  LW_REQUIRE(config->channels > 0 && config->channels <= PTRDIFF_MAX / 64, LW_ERROR_ARGUMENT,
             "channels is %" PRId64 ", which is not positive or is too many", config->channels);
  LW_REQUIRE(config->epsilon > 0 && config->epsilon <= FLT_MAX, LW_ERROR_ARGUMENT,
             "epsilon is %g, which is not positive and finite", config->epsilon);
  LW_REQUIRE(config->dtype != LW_I32 && !(config->training && lw_is_quantized(config->dtype)),
             LW_ERROR_UNSUPPORTED, "batch norm%s is not offered for %s",
             config->training ? " training" : "", lw_dtype_name(config->dtype));
  return lw_check_activation(config->activation, config->dtype);
}

lw_status lw_create_batch_norm(const lw_batch_norm_config* config, lw_operator** op) {
  LW_TRY(lw_start_create(config, op));
  LW_TRY(check_config(config));
  const size_t channels = (size_t)config->channels;
  const size_t rows = config->device == LW_CPU ? ROWS : 0;
  const size_t size = sizeof(batch_norm_operator) + rows * row_length(channels) * sizeof(float);
  LW_TRY(lw_new_operator(LW_BATCH_NORM, config->device, size, op));
  batch_norm_operator* self = (batch_norm_operator*)*op;
  self->config = *config;
  self->job = (lw_batch_norm_job){.schedule = &self->task.schedule, .channels = channels};
  if (rows == 0) return LW_OK;
  float* ones = row(self, ONES);
  float* zeros = row(self, ZEROS);
  for (size_t i = 0; i < channels; i++) {
    ones[i] = 1;
    zeros[i] = 0;
  }
  return LW_OK;
}

// ---- Setup -------------------------------------------------------------------------------------

// Inputs, then outputs, for the overlap check.
enum { X, RESIDUAL, DY, SCALE, BIAS, MEAN, SPREAD, RESULT, DRESIDUAL, ARRAY_OUTPUTS };
enum { VIEWS = ARRAY_OUTPUTS + 4 };

typedef struct binding {
  batch_norm_operator* self;
  lw_view views[VIEWS];
  size_t channel_axis;
} binding;

static lw_status start_binding(binding* b, lw_operator* op, const void* args) {
  LW_TRY(lw_start_setup(op, LW_BATCH_NORM));
  LW_REQUIRE_POINTER(args);
  batch_norm_operator* self = b->self = (batch_norm_operator*)op;
  for (size_t v = 0; v < VIEWS; v++) b->views[v].data = NULL;
  if (op->cuda != NULL) {  // its kernels need no rows
    self->job.arrays = (lw_channels){.epsilon = self->config.epsilon, .running_variance_factor = 1};
    return LW_OK;
  }
  float* discarded = row(self, DISCARDED);
  self->job.arrays = (lw_channels){.scale = row(self, ONES),
                                   .bias = row(self, ZEROS),
                                   .mean = row(self, ZEROS),
                                   .spread = row(self, ONES),
                                   .new_mean = discarded,
                                   .new_variance = discarded,
                                   .saved_mean = discarded,
                                   .saved_invstd = discarded,
                                   .dscale = discarded,
                                   .dbias = discarded,
                                   .centre = row(self, CENTRE),
                                   .gain = row(self, GAIN),
                                   .offset = row(self, OFFSET),
                                   .slope = row(self, SLOPE),
                                   .intercept = row(self, INTERCEPT),
                                   .invstd = row(self, INVSTD),
                                   .excess = row(self, EXCESS),
                                   .epsilon = self->config.epsilon,
                                   .running_variance_factor = 1};
  return LW_OK;
}

static lw_status view_x(binding* b, lw_input tensor) {
  const lw_batch_norm_config* config = &b->self->config;
  lw_view* x = &b->views[X];
  LW_TRY(lw_view_tensor(x, "x", tensor, lw_element_size(config->dtype)));
  const int rank = (int)x->rank;
  LW_REQUIRE(rank >= 2, LW_ERROR_SHAPE, "x has rank %d, and batch norm needs at least 2", rank);
  LW_REQUIRE(config->channel_axis >= -rank && config->channel_axis < rank, LW_ERROR_SHAPE,
             "channel_axis %d is out of range for x, of rank %d", (int)config->channel_axis, rank);
  b->channel_axis = (size_t)((config->channel_axis + rank) % rank);
  LW_REQUIRE(x->shape[b->channel_axis] == config->channels, LW_ERROR_SHAPE,
             "x with shape %s has %" PRId64 " channels on axis %d, but the operator has %" PRId64,
             lw_list_text(x->rank, x->shape), x->shape[b->channel_axis], (int)config->channel_axis,
             config->channels);
  if (x->count > 0) b->self->job.arrays.inverse_count = (double)config->channels / (double)x->count;
  return LW_OK;
}

static lw_status view_array(binding* b, size_t index, const char* name, const float* array) {
  const lw_input tensor = {.data = array, .rank = 1, .shape = &b->self->config.channels};
  return lw_view_tensor(&b->views[index], name, tensor, sizeof(float));
}

// Replaces a stand-in with the caller's array, if there is one.
#define TAKE_ARRAY(index, field, argument)                     \
  do {                                                         \
    if (args->argument == NULL) break;                         \
    LW_TRY(view_array(b, (index), #argument, args->argument)); \
    b->self->job.arrays.field = args->argument;                \
  } while (0)

static lw_status need_both(const void* first, const void* second, const char* purpose,
                           const char* first_name, const char* second_name) {
  LW_REQUIRE(first != NULL && second != NULL, LW_ERROR_ARGUMENT,
             "%s needs %s and %s, but %s is NULL", purpose, first_name, second_name,
             first == NULL ? first_name : second_name);
  return LW_OK;
}
#define NEED_BOTH(purpose, first, second) \
  LW_TRY(need_both(args->first, args->second, (purpose), #first, #second))

static lw_status finish_binding(binding* b, bool is_backward, bool wants_sums) {
  batch_norm_operator* self = b->self;
  const lw_view* views = b->views;
  LW_TRY(lw_check_overlaps(views, RESULT, VIEWS));
  const bool has_outputs =
      wants_sums || views[RESULT].data != NULL || views[DRESIDUAL].data != NULL;
  const lw_batch_norm_tensors tensors = {&views[X],      &views[RESIDUAL],  &views[DY],
                                         &views[RESULT], &views[DRESIDUAL], b->channel_axis,
                                         wants_sums};
  if (self->base.cuda != NULL) {
    LW_TRY(lw_cuda_start_binding(self->base.cuda, views, VIEWS));
    if (has_outputs || views[X].count == 0) {
      LW_TRY(lw_cuda_add_batch_norm(self->base.cuda, &self->config, &tensors, &self->job.arrays,
                                    is_backward));
    }
    self->base.is_bound_on_gpu = true;
    return LW_OK;
  }
  if (views[X].count == 0 || !has_outputs) {
    return lw_bind(&self->base, lw_run_empty_batch, &self->job, 0);
  }
  lw_start_task(&self->task);
  const lw_slot_id coefficient = (is_backward ? lw_write_batch_norm_backward : lw_write_batch_norm)(
      &self->task.pass, &self->config, &tensors, &self->job.arrays);

  lw_schedule_batch_norm(&self->job, &self->task.pass, coefficient);
  LW_TRY(lw_reserve(&self->base, &self->base.partial_sums,
                    lw_partial_sum_bytes(&self->task.schedule)));
  self->job.partial_sums = self->base.partial_sums.memory;
  static const lw_job jobs[2][2] = {{lw_run_inference, lw_run_training},
                                    {lw_run_inference_gradient, lw_run_training_gradient}};
  return lw_bind(&self->base, jobs[is_backward][self->config.training], &self->job,
                 self->task.schedule.work);
}

static lw_status take_running_update(binding* b, const lw_batch_norm_args* args) {
  NEED_BOTH("a running update", running_mean, running_var);
  NEED_BOTH("a running update", new_running_mean, new_running_var);
  LW_REQUIRE(args->batch_weight > 0 && args->batch_weight <= 1, LW_ERROR_ARGUMENT,
             "batch_weight is %g, which is outside (0, 1]", args->batch_weight);
  TAKE_ARRAY(ARRAY_OUTPUTS, new_mean, new_running_mean);
  TAKE_ARRAY(ARRAY_OUTPUTS + 1, new_variance, new_running_var);
  lw_channels* arrays = &b->self->job.arrays;
  arrays->batch_weight = args->batch_weight;
  if (b->self->config.biased_running_variance) return LW_OK;
  const lw_view* x = &b->views[X];
  LW_REQUIRE(x->count != b->self->job.channels, LW_ERROR_SHAPE,
             "x with shape %s has one value per channel, too few for an unbiased running variance",
             lw_list_text(x->rank, x->shape));
  arrays->running_variance_factor = 1 / (1 - arrays->inverse_count);
  return LW_OK;
}

static lw_status take_training_outputs(binding* b, const lw_batch_norm_args* args) {
  if (args->running_mean != NULL || args->running_var != NULL || args->new_running_mean != NULL ||
      args->new_running_var != NULL || args->batch_weight != 0) {
    LW_TRY(take_running_update(b, args));
  }
  if (args->saved_mean == NULL && args->saved_invstd == NULL) return LW_OK;
  NEED_BOTH("saving the statistics", saved_mean, saved_invstd);
  TAKE_ARRAY(ARRAY_OUTPUTS + 2, saved_mean, saved_mean);
  TAKE_ARRAY(ARRAY_OUTPUTS + 3, saved_invstd, saved_invstd);
  return LW_OK;
}

lw_status lw_setup_batch_norm(lw_operator* op, const lw_batch_norm_args* args) {
  binding b[1];
  LW_TRY(start_binding(b, op, args));
  const lw_batch_norm_config* config = &b->self->config;
  LW_TRY(view_x(b, args->x));
  LW_TRY(lw_view_like(&b->views[RESULT], "y", lw_as_input(args->y), &b->views[X]));
  if (lw_is_given(args->residual)) {
    LW_TRY(lw_check_format((lw_format){config->dtype, config->residual_quantization}, "residual"));
    LW_TRY(lw_view_like(&b->views[RESIDUAL], "residual", args->residual, &b->views[X]));
  }
  TAKE_ARRAY(SCALE, scale, scale);
  TAKE_ARRAY(BIAS, bias, bias);
  TAKE_ARRAY(MEAN, mean, running_mean);
  TAKE_ARRAY(SPREAD, spread, running_var);
  if (config->training) {
    LW_TRY(take_training_outputs(b, args));
  } else {
    NEED_BOTH("inference", running_mean, running_var);
  }
  return finish_binding(b, false, false);
}

static lw_status take_backward_statistics(binding* b, const lw_batch_norm_backward_args* args) {
  if (b->self->config.training) {
    NEED_BOTH("a training gradient", saved_mean, saved_invstd);
    TAKE_ARRAY(MEAN, mean, saved_mean);
    TAKE_ARRAY(SPREAD, spread, saved_invstd);
  } else {
    NEED_BOTH("an inference gradient", running_mean, running_var);
    TAKE_ARRAY(MEAN, mean, running_mean);
    TAKE_ARRAY(SPREAD, spread, running_var);
  }
  return LW_OK;
}

lw_status lw_setup_batch_norm_backward(lw_operator* op, const lw_batch_norm_backward_args* args) {
  binding b[1];
  LW_TRY(start_binding(b, op, args));
  const lw_batch_norm_config* config = &b->self->config;
  const lw_view* x = &b->views[X];
  LW_TRY(lw_check_differentiable(config->dtype));
  LW_TRY(view_x(b, args->x));
  LW_TRY(lw_view_like(&b->views[DY], "dy", args->dy, x));
  LW_TRY(lw_view_like_if(args->dx.data != NULL, &b->views[RESULT], "dx", lw_as_input(args->dx), x));
  LW_TRY(lw_view_like_if(args->dresidual.data != NULL, &b->views[DRESIDUAL], "dresidual",
                         lw_as_input(args->dresidual), x));
  if (lw_activates(config->activation)) {
    LW_REQUIRE(args->dresidual.data == NULL || lw_is_given(args->residual), LW_ERROR_ARGUMENT,
               "with an activation, dresidual needs the residual");
    LW_TRY(lw_view_like_if(lw_is_given(args->residual), &b->views[RESIDUAL], "residual",
                           args->residual, x));
    TAKE_ARRAY(BIAS, bias, bias);
  }
  TAKE_ARRAY(SCALE, scale, scale);
  TAKE_ARRAY(ARRAY_OUTPUTS, dscale, dscale);
  TAKE_ARRAY(ARRAY_OUTPUTS + 1, dbias, dbias);
  LW_TRY(take_backward_statistics(b, args));
  return finish_binding(b, true, args->dscale != NULL || args->dbias != NULL);
}
