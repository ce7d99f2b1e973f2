// Binds each function of math/ to the loop. A kernel table takes the macros for the steps that it
// offers: X_KERNELS defines them for the type `TYPE`, and X_ENTRIES lists them.
#ifndef LW_KERNELS_STEPS_H
#define LW_KERNELS_STEPS_H

#include "kernels/loop.h"
#include "math/batch_norm.h"
#include "math/functions.h"
#include "math/quantization.h"

#define PASTE_NOW(a, b) a##_##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define TYPED(name) PASTE(name, TYPE)

#define MAP_KERNEL(name, function, cost, ...)                                            \
  KERNEL(TYPED(name), function, .from = TYPE, .to = TYPE, .group = GROUP_FOR_COST(cost), \
         __VA_ARGS__)

// ---- Unary -------------------------------------------------------------------------------------

#define IF_FROM_X(...)
#define IF_FROM_X_OR_Y(...) __VA_ARGS__

#define UNARY_LANES(op, name, cost, parameter_rule, gradient)                             \
  LANE_FUNCTION(name##_lanes) { out[0] = f_##name(in[0], parameters[0], parameters[1]); } \
  LANE_FUNCTION(name##_gradient_lanes) {                                                  \
    out[0] = f_##name##_gradient(in[0], in[1], parameters[0], parameters[1]);             \
  }                                                                                       \
  IF_##gradient(LANE_FUNCTION(name##_from_y_lanes) {                                      \
    out[0] = f_##name##_gradient_from_y(in[0], in[1], parameters[0], parameters[1]);      \
  })
LW_UNARY_FUNCTIONS(UNARY_LANES)

#define UNARY_KERNELS(op, name, cost, ...) \
  MAP_KERNEL(name, name##_lanes, cost, .inputs = 1, .outputs = 1)
#define UNARY_ENTRIES(op, name, ...) [LW_STEP_UNARY + (op)][0] = TYPED(name),

// The identity alone also takes one value per row: it fills.
#define FILL_KERNELS MAP_KERNEL(fill, identity_lanes, 0, .inputs = 1, .outputs = 1, .scalars = 1)
#define FILL_ENTRIES [LW_STEP_UNARY + LW_IDENTITY][1] = TYPED(fill),

#define GRADIENT_KERNELS(op, name, cost, parameter_rule, gradient)                          \
  MAP_KERNEL(name##_gradient, name##_gradient_lanes, 2 * (cost), .inputs = 2, .outputs = 1) \
  IF_##gradient(MAP_KERNEL(name##_from_y, name##_from_y_lanes, 3, .inputs = 2, .outputs = 1))
#define GRADIENT_ENTRIES(op, name, cost, parameter_rule, gradient) \
  [LW_STEP_GRADIENT + (op)][0] = TYPED(name##_gradient),           \
                      IF_##gradient([LW_STEP_GRADIENT_FROM_Y + (op)][0] = TYPED(name##_from_y), )

// ---- Binary ------------------------------------------------------------------------------------

#define BINARY_LANES(op, name, ...)                                \
  LANE_FUNCTION(name##_lanes) { out[0] = f_##name(in[0], in[1]); } \
  LANE_FUNCTION(name##_gradient_lanes) { f_##name##_gradient(in[0], in[1], in[2], out, out + 1); }
LW_BINARY_FUNCTIONS(BINARY_LANES)

#define PAIR_KERNELS(name, function, cost, clamps)                                              \
  MAP_KERNEL(name, function, cost, .inputs = 2, .outputs = 1, .may_clamp = (clamps))            \
  MAP_KERNEL(name##_scalar_a, function, cost, .inputs = 2, .outputs = 1, .may_clamp = (clamps), \
             .scalars = 1)                                                                      \
  MAP_KERNEL(name##_scalar_b, function, cost, .inputs = 2, .outputs = 1, .may_clamp = (clamps), \
             .scalars = 2)
#define PAIR_ENTRIES(row, name) \
  [row] = {TYPED(name), TYPED(name##_scalar_a), TYPED(name##_scalar_b)},

#define BINARY_KERNELS(op, name, cost) PAIR_KERNELS(name, name##_lanes, cost, true)
#define BINARY_ENTRIES(op, name, ...) PAIR_ENTRIES(LW_STEP_BINARY + (op), name)

#define BINARY_GRADIENT_KERNELS(op, name, cost) \
  MAP_KERNEL(name##_gradient, name##_gradient_lanes, 3 * (cost), .inputs = 3, .outputs = 2)
#define BINARY_GRADIENT_ENTRIES(op, name, ...) \
  [LW_STEP_BINARY_GRADIENT + (op)][0] = TYPED(name##_gradient),

// ---- Per channel -------------------------------------------------------------------------------

LANE_FUNCTION(sum_lanes) { sums[0] = v_add(sums[0], in[0]); }
LANE_FUNCTION(moments_lanes) { f_add_moments(in[0], in[1], sums); }
LANE_FUNCTION(normalize_lanes) { out[0] = f_normalize(in[0], in[1], in[2], in[3]); }
LANE_FUNCTION(gradient_sums_lanes) { f_add_gradient_sums(in[0], in[1], in[2], sums); }
LANE_FUNCTION(inference_gradient_lanes) {
  f_add_gradient_sums(in[0], in[2], in[3], sums);
  out[0] = v_mul(in[3], in[1]);
}
LANE_FUNCTION(training_gradient_lanes) {
  out[0] = f_training_gradient(in[0], in[1], in[2], in[3], in[4], in[5]);
}

// X(kind, name, coefficients, inputs, stored outputs, sums)
#define CHANNEL_STEPS(X)                                        \
  X(LW_STEP_SUM, sum, 0, 1, 0, 1)                               \
  X(LW_STEP_MOMENTS, moments, 1, 2, 0, 2)                       \
  X(LW_STEP_NORMALIZE, normalize, 3, 4, 1, 0)                   \
  X(LW_STEP_GRADIENT_SUMS, gradient_sums, 1, 3, 0, 2)           \
  X(LW_STEP_INFERENCE_GRADIENT, inference_gradient, 2, 4, 1, 2) \
  X(LW_STEP_TRAINING_GRADIENT, training_gradient, 4, 6, 1, 0)

#define CHANNEL_KERNELS(kind, name, per_channel, ...)                                          \
  MAP_KERNEL(name##_per_column, name##_lanes, 0, CHANNEL_FORM(kind, per_channel, __VA_ARGS__), \
             .down = true)                                                                     \
  MAP_KERNEL(name##_per_row, name##_lanes, 0, CHANNEL_FORM(kind, per_channel, __VA_ARGS__),    \
             .scalars = (1U << (per_channel)) - 1)
#define CHANNEL_FORM(kind, per_channel, all_inputs, stored, summed)                             \
  .coefficients = (per_channel), .inputs = (all_inputs), .outputs = (stored), .sums = (summed), \
  .may_clamp = (kind) == LW_STEP_NORMALIZE
#define CHANNEL_ENTRIES(kind, name, ...) [kind] = {TYPED(name##_per_column), TYPED(name##_per_row)},

// ---- Narrow types ------------------------------------------------------------------------------

LANE_FUNCTION(dequantize_lanes) { out[0] = f_dequantize(in[0], parameters); }
LANE_FUNCTION(quantize_lanes) { out[0] = f_quantize(in[0], parameters); }
LANE_FUNCTION(bilinear_lanes) {
  out[0] = v_fma(v_fma(in[0], parameters[0], parameters[1]), in[1],
                 v_fma(in[0], parameters[2], parameters[3]));
}

#define CONVERSION_KERNELS(widening, narrowing)                                         \
  KERNEL(TYPED(widen), widening, .from = TYPE, .to = LW_F32, .group = 4, .inputs = 1,   \
         .outputs = 1)                                                                  \
  KERNEL(TYPED(narrow), narrowing, .from = LW_F32, .to = TYPE, .group = 4, .inputs = 1, \
         .outputs = 1)
#define CONVERSION_ENTRIES [LW_STEP_WIDEN][0] = TYPED(widen), [LW_STEP_NARROW][0] = TYPED(narrow),

#endif
