// Binary operators, forward.
#include "operators/binary.h"

#include <math.h>

#include "operators/functions.h"

enum { A, B, Y };
static const char* const names[] = {"a", "b", "y"};

// A sum of f32 terms, each of up to this many output steps, stays within 0.001 of a step.
static const double largest_safe_term = 3000;

static lw_status check_config(const lw_binary_config* config) {
  LW_TRY(lw_check_format((lw_format){config->dtype, config->a_quantization}, "a"));
  if (lw_is_quantized(config->dtype)) {
    LW_TRY(lw_check_format((lw_format){config->dtype, config->b_quantization}, "b"));
    LW_TRY(lw_check_format((lw_format){config->dtype, config->y_quantization}, "y"));
  }
  LW_TRY(lw_check_binary(config->op, config->dtype, "op"));
  return lw_check_activation(config->activation, config->dtype);
}

// Quantized add, sub and mul are bilinear in the stored bytes, so one step does it all.
static LW_NOINLINE bool write_bilinear(lw_program* program, const lw_binary_config* config) {
  lw_activation bounds = config->activation;
  if (bounds.op == LW_RELU) bounds = (lw_activation){LW_CLAMP, 0, INFINITY};
  if (config->device != LW_CPU || config->op > LW_MUL) return false;
  if (lw_activates(bounds) && bounds.op != LW_CLAMP) return false;
  const double a_zero = config->a_quantization.zero_point;
  const double b_zero = config->b_quantization.zero_point;
  const double y_zero = config->y_quantization.zero_point;
  const double y_scale = config->y_quantization.scale;
  const double a_gain = config->a_quantization.scale / y_scale;
  const double b_scale = config->b_quantization.scale;
  // y = ab * a * b + b_only * b + a_only * a + constant
  const double ab = config->op == LW_MUL ? a_gain * b_scale : 0;
  const double a_only = config->op == LW_MUL ? -ab * b_zero : a_gain;
  double b_only = (config->op == LW_SUB ? -b_scale : b_scale) / y_scale;
  if (config->op == LW_MUL) b_only = -ab * a_zero;
  const double constant = y_zero - (ab * a_zero + b_only) * b_zero - a_only * a_zero;
  const double most = config->dtype == LW_QS8 ? 128 : 255;
  if ((ab * most + fabs(a_only) + fabs(b_only)) * most + fabs(constant) > largest_safe_term) {
    return false;
  }
  program->stored_type = config->dtype;
  lw_step* step = lw_add_step(program, LW_STEP_BILINEAR, 0, (lw_slot_id[]){A, B, Y});
  const double parameters[] = {ab, b_only, a_only, constant};
  for (size_t i = 0; i < LW_STEP_PARAMETERS; i++) step->parameters[i] = (float)parameters[i];
  step->clamps = bounds.op == LW_CLAMP;
  step->low = (float)fmin(fmax(bounds.alpha / y_scale + y_zero, -256), 256);
  step->high = (float)fmin(fmax(bounds.beta / y_scale + y_zero, -256), 256);
  return true;
}

static lw_slot_id add_binary(lw_program* program, lw_binary_op op, lw_slot_id a, lw_slot_id b) {
  const lw_slot_id result = lw_add_temporary(program);
  lw_add_step(program, LW_STEP_BINARY, op, (lw_slot_id[]){a, b, result});
  return result;
}

// Where quantized operands are far coarser than their sum, rounding them to f32 would show. Each
// scale is split in two, so that its products with a 9-bit integer are exact.
static LW_NOINLINE bool write_exact_sum(lw_program* program, const lw_binary_config* config) {
  const bool squares = config->op == LW_SQUARED_DIFFERENCE;
  const float scales[] = {config->a_quantization.scale, config->b_quantization.scale};
  const bool is_coarse = ((double)scales[A] + scales[B]) * UINT8_MAX >
                         largest_safe_term * config->y_quantization.scale;
  if (!squares && (config->op > LW_SUB || !is_coarse)) return false;
  float parts[2][2];
  for (int t = A; t <= B; t++) {
    program->formats[t].quantization.scale = 1;
    int exponent = 0;
    const float mantissa = frexpf(scales[t], &exponent);
    parts[t][0] = ldexpf(truncf(mantissa * 0x1p12F), exponent - 12);
    parts[t][1] = scales[t] - parts[t][0];
  }
  lw_slot_id sums[2];
  for (int i = 0; i < 2; i++) {
    const lw_slot_id a = add_binary(program, LW_MUL, A, lw_add_constant(program, parts[A][i]));
    const lw_slot_id b = add_binary(program, LW_MUL, B, lw_add_constant(program, parts[B][i]));
    sums[i] = add_binary(program, config->op == LW_ADD ? LW_ADD : LW_SUB, a, b);
  }
  if (squares) sums[0] = sums[1] = add_binary(program, LW_ADD, sums[0], sums[1]);
  lw_add_activated_step(program, LW_STEP_BINARY, squares ? LW_MUL : LW_ADD, sums,
                        config->activation, Y);
  lw_share_buffers(program);
  return true;
}

static void write_forward(lw_task* task, const lw_binary_config* config) {
  lw_program* program = lw_start_task(task);
  lw_add_tensor(program, LW_INPUT, (lw_format){config->dtype, config->a_quantization});
  lw_add_tensor(program, LW_INPUT, (lw_format){config->dtype, config->b_quantization});
  lw_add_tensor(program, LW_OUTPUT, (lw_format){config->dtype, config->y_quantization});
  if (lw_is_quantized(config->dtype) &&
      (write_bilinear(program, config) || write_exact_sum(program, config))) {
    return;
  }
  if (config->dtype == LW_I32) program->stored_type = LW_I32;
  lw_add_activated_step(program, LW_STEP_BINARY, config->op, (lw_slot_id[]){A, B},
                        config->activation, Y);
}

lw_status lw_create_binary(const lw_binary_config* config, lw_operator** op) {
  LW_TRY(lw_start_create(config, op));
  LW_TRY(check_config(config));
  LW_TRY(lw_new_operator(LW_BINARY, config->device, sizeof(lw_binary_operator), op));
  lw_binary_operator* self = (lw_binary_operator*)*op;
  self->config = *config;
  self->layouts.tensors = 0;
  return LW_OK;
}

lw_status lw_setup_binary(lw_operator* op, lw_input a, lw_input b, lw_output y) {
  LW_TRY(lw_start_setup(op, LW_BINARY));
  lw_binary_operator* self = (lw_binary_operator*)op;
  const lw_input tensors[] = {a, b, lw_as_input(y)};
  if (lw_move_map(op, self->tasks, &self->layouts, tensors)) return LW_OK;
  write_forward(self->tasks, &self->config);
  return lw_setup_map(op, self->tasks, &self->layouts, (lw_map){tensors, names, 2});
}

lw_status lw_binary(const lw_binary_config* config, lw_input a, lw_input b, lw_output y,
                    const lw_context* context) {
  LW_REQUIRE_POINTER(config);
  LW_TRY(check_config(config));
  LW_TRY(lw_initialize(NULL));
  lw_task task;
  write_forward(&task, config);
  return lw_run_map(&task, &(lw_map){(lw_input[]){a, b, lw_as_input(y)}, names, 2}, config->device,
                    context);
}
