// Which kernels there are. Each line expands, through KERNEL, once to define them and once to list
// them. A step with no kernel for a narrow type runs on f32, between a widening and a narrowing in
// L1; one with no kernel for a scalar input gets that input spread.
#ifndef LW_KERNELS_CATALOGUE_H
#define LW_KERNELS_CATALOGUE_H

#include "math/functions.h"

// KERNEL(type, step, variant, name, its loop_form...)
// clang-format off

// Long functions have enough independent work in fewer vectors, and would spill with more.
// On AArch64 every constant takes a register, and the small cores do not reorder.
#if LW_LANES == 4 && LW_REGISTERS == 32
#define GROUP(cost) ((cost) > 60 ? 1 : (cost) >= 20 ? 2 : 4)
#else
#define GROUP(cost) ((cost) > 40 || LW_LANES == 1 ? 1 : (cost) > 6 && LW_REGISTERS < 32 ? 2 : 4)
#endif

#define MAP(type, step, variant, name, cost, ...) \
  KERNEL(type, step, variant, name, .from = (type), .to = (type), .group = GROUP(cost), \
         .is_short = (type) == LW_F32 && (cost) <= 1 && LW_LANES >= 8, __VA_ARGS__)
#define ONE_INPUT(type, step, variant, name, cost) \
  MAP(type, step, variant, name, cost, .inputs = 1, .outputs = 1, .scalars = (variant))
#define TWO_INPUTS(type, step, variant, name, cost, clamps) \
  MAP(type, step, variant, name, cost, .inputs = 2, .outputs = 1, .scalars = (variant), .may_clamp = (clamps))
#define PAIR(type, step, name, cost, clamps) \
  TWO_INPUTS(type, step, 0, name, cost, clamps) TWO_INPUTS(type, step, 2, name, cost, clamps)

// The downward form's extra loops go only where they repay their code.
#ifndef LW_PERIODIC_LOOPS
#define LW_PERIODIC_LOOPS 1
#endif
#define IN_VECTORS(type) ((type) == LW_F32 && LW_LANES > 1)
#define HAS_RELU(step) \
  ((step) == LW_STEP_RELU_GRADIENT_SUMS || (step) == LW_STEP_RELU_TRAINING_GRADIENT)
#define CHANNEL(type, step, name, per_channel, ...)                                          \
  KERNEL(type, step, 0, name, .from = (type), .to = (type), .group = LW_ROWS_AT_ONCE,        \
         .coefficients = (per_channel), __VA_ARGS__, .down = true,                           \
         .may_repeat = LW_PERIODIC_LOOPS && IN_VECTORS(type) && !HAS_RELU(step),             \
         .is_short = IN_VECTORS(type) && ((step) == LW_STEP_SUM || (step) == LW_STEP_NORMALIZE || \
                                          (step) >= LW_STEP_FACTOR_GRADIENT))                \
  KERNEL(type, step, 1, name, .from = (type), .to = (type), .group = 4, .is_short = (type) == LW_F32,  \
         .coefficients = (per_channel), __VA_ARGS__, .scalars = (1U << (per_channel)) - 1)
#define BATCH_NORM_KERNELS(type)                                                                   \
  CHANNEL(type, LW_STEP_MOMENTS, moments, 1, .inputs = 2, .sums = 2)                               \
  CHANNEL(type, LW_STEP_NORMALIZE, normalize, 3, .inputs = 4, .outputs = 1, .may_clamp = true)     \
  CHANNEL(type, LW_STEP_GRADIENT_SUMS, gradient_sums, 1, .inputs = 3, .sums = 2)                   \
  CHANNEL(type, LW_STEP_TRAINING_GRADIENT, training_gradient, 4, .inputs = 6, .outputs = 1)

// ---- f32 ---------------------------------------------------------------------------------------

#define UNARY(op, name, cost, ...) ONE_INPUT(LW_F32, LW_STEP_UNARY + (op), 0, name, cost)
#define BINARY(op, name, cost) PAIR(LW_F32, LW_STEP_BINARY + (op), name, cost, true)
// A binary function that has no such kernel commutes: the engine swaps its operands.
#define SCALAR_FIRST(op, name, cost) TWO_INPUTS(LW_F32, LW_STEP_BINARY + (op), 1, name, cost, true)

#define FORWARD_KERNELS                                                                \
  LW_UNARY_FUNCTIONS(UNARY)                                                            \
  ONE_INPUT(LW_F32, LW_STEP_UNARY + LW_IDENTITY, 1, identity, 0)                       \
  LW_BINARY_FUNCTIONS(BINARY)                                                          \
  SCALAR_FIRST(LW_SUB, sub, 1) SCALAR_FIRST(LW_DIV, div, 8) SCALAR_FIRST(LW_POW, pow, 70) \
  SCALAR_FIRST(LW_PRELU, prelu, 8) SCALAR_FIRST(LW_COPYSIGN, copysign, 8)              \
  BATCH_NORM_KERNELS(LW_F32)

#define UNARY_GRADIENT(op, name, cost, parameters, gradient)                           \
  TWO_INPUTS(LW_F32, LW_STEP_GRADIENT + (op), 0, name##_gradient, 2 * (cost) + 4, false) \
  IF_##gradient(TWO_INPUTS(LW_F32, LW_STEP_GRADIENT_FROM_Y + (op), 0, name##_from_y, 7, false))
#define BINARY_GRADIENT(op, name, cost)                                                \
  MAP(LW_F32, LW_STEP_BINARY_GRADIENT + (op), 0, name##_gradient, 3 * (cost) + 4, .inputs = 3, .outputs = 2)

#define GRADIENT_KERNELS                                                               \
  LW_UNARY_FUNCTIONS(UNARY_GRADIENT)                                                   \
  LW_NONLINEAR_BINARY_FUNCTIONS(BINARY_GRADIENT)                                       \
  CHANNEL(LW_F32, LW_STEP_SUM, sum, 0, .inputs = 1, .sums = 1)                         \
  CHANNEL(LW_F32, LW_STEP_INFERENCE_GRADIENT, inference_gradient, 2, .inputs = 4, .outputs = 1, .sums = 2)

// ---- Other types -------------------------------------------------------------------------------

#define INTEGER_UNARY(op, name) ONE_INPUT(LW_I32, LW_STEP_UNARY + (op), 0, name##_integer, 0)
#define INTEGER_BINARY(op, name) \
  PAIR(LW_I32, LW_STEP_BINARY + (op), name##_integer, (op) == LW_DIV ? 50 : 1, false)
#define INTEGER_KERNELS \
  LW_INTEGER_UNARY_FUNCTIONS(INTEGER_UNARY) LW_INTEGER_BINARY_FUNCTIONS(INTEGER_BINARY)

#define CONVERSIONS(type, widening, narrowing)                                                  \
  KERNEL(type, LW_STEP_WIDEN, 0, widening, .from = (type), .to = LW_F32, .group = GROUP(0),     \
         .inputs = 1, .outputs = 1)                                                             \
  KERNEL(type, LW_STEP_NARROW, 0, narrowing, .from = LW_F32, .to = (type), .group = GROUP(0),   \
         .inputs = 1, .outputs = 1)

#define QUANTIZED_KERNELS(type) \
  CONVERSIONS(type, dequantize, quantize) PAIR(type, LW_STEP_BILINEAR, bilinear, 3, true)

// ---- Shortcuts: common cases whose trip through L1 would cost as much as their arithmetic ------

#define RELU_TRAINING_SHORTCUTS(type)                                                    \
  CHANNEL(type, LW_STEP_RELU_GRADIENT_SUMS, relu_gradient_sums, 3, .inputs = 5, .sums = 2) \
  CHANNEL(type, LW_STEP_RELU_TRAINING_GRADIENT, relu_training_gradient, 5, .inputs = 7, .outputs = 1)

#define HALF_SHORTCUTS(type)                                          \
  ONE_INPUT(type, LW_STEP_UNARY + LW_IDENTITY, 0, identity, 0)        \
  ONE_INPUT(type, LW_STEP_UNARY + LW_RELU, 0, relu, 1)                \
  ONE_INPUT(type, LW_STEP_UNARY + LW_HARDSWISH, 0, hardswish, 4)      \
  ONE_INPUT(type, LW_STEP_UNARY + LW_SIGMOID, 0, sigmoid, 12)         \
  ONE_INPUT(type, LW_STEP_UNARY + LW_SILU, 0, silu, 12)               \
  ONE_INPUT(type, LW_STEP_UNARY + LW_GELU, 0, gelu, 16)               \
  TWO_INPUTS(type, LW_STEP_GRADIENT + LW_RELU, 0, relu_gradient, 6, false) \
  TWO_INPUTS(type, LW_STEP_GATED + LW_SILU, 0, silu_gated, 12, false) \
  PAIR(type, LW_STEP_BINARY + LW_ADD, add, 1, true)                   \
  PAIR(type, LW_STEP_BINARY + LW_MUL, mul, 1, true)                   \
  TWO_INPUTS(type, LW_STEP_BINARY + LW_SUB, 0, sub, 1, true)          \
  BATCH_NORM_KERNELS(type) RELU_TRAINING_SHORTCUTS(type)

#define FUSED_SHORTCUTS                                                              \
  RELU_TRAINING_SHORTCUTS(LW_F32)                                                    \
  CHANNEL(LW_F32, LW_STEP_NORMALIZE_RESIDUAL, normalize_residual, 3, .inputs = 5,    \
          .outputs = 1, .may_clamp = true)                                           \
  CHANNEL(LW_F32, LW_STEP_FACTOR_GRADIENT, factor_gradient, 1, .inputs = 3, .outputs = 1, .sums = 1)   \
  CHANNEL(LW_F32, LW_STEP_DIVISOR_GRADIENT, divisor_gradient, 1, .inputs = 3, .outputs = 1, .sums = 1) \
  PAIR(LW_F32, LW_STEP_WEIGHTED_SUM, weighted_sum, 3, true)                          \
  PAIR(LW_F32, LW_STEP_OF_SUM + LW_HARDSWISH, hardswish_of_sum, 4, false)            \
  PAIR(LW_F32, LW_STEP_OF_SUM + LW_SILU, silu_of_sum, 12, false)                     \
  PAIR(LW_F32, LW_STEP_OF_SUM + LW_GELU, gelu_of_sum, 16, false)                     \
  TWO_INPUTS(LW_F32, LW_STEP_OF_SUM + LW_GELU_TANH, 0, gelu_tanh_of_sum, 16, false)  \
  MAP(LW_F32, LW_STEP_GELU_RESIDUAL, 0, gelu_residual, 16, .inputs = 3, .outputs = 1) \
  TWO_INPUTS(LW_F32, LW_STEP_GATED + LW_SILU, 0, silu_gated, 12, false)              \
  TWO_INPUTS(LW_F32, LW_STEP_GATED + LW_GELU, 0, gelu_gated, 16, false)

#if LW_HAS_F16
#define SHORTCUTS FUSED_SHORTCUTS HALF_SHORTCUTS(LW_F16) HALF_SHORTCUTS(LW_BF16)
#else
#define SHORTCUTS
#endif

#define NARROW_KERNELS                                                    \
  CONVERSIONS(LW_F16, widen, narrow) CONVERSIONS(LW_BF16, widen, narrow)  \
  QUANTIZED_KERNELS(LW_QS8) QUANTIZED_KERNELS(LW_QU8)

#define ALL_KERNELS FORWARD_KERNELS GRADIENT_KERNELS INTEGER_KERNELS NARROW_KERNELS SHORTCUTS

// clang-format on

#endif
