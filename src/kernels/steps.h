// Each step as a function on vectors, in the shape that the loop calls.
#ifndef LW_KERNELS_STEPS_H
#define LW_KERNELS_STEPS_H

#include "kernels/loop.h"
#include "math/batch_norm.h"
#include "math/functions.h"
#include "math/quantization.h"

#define STEP(name) LW_INLINE void name##_step(const vf* in, vf* out, vf* sums, const vf* p)

#define IF_FROM_X(...)
#define IF_FROM_X_OR_Y(...) __VA_ARGS__

#define UNARY_STEPS(op, name, cost, parameters, gradient)                           \
  STEP(name) { out[0] = f_##name(in[0], p[0], p[1]); }                              \
  STEP(name##_of_sum) { out[0] = f_##name(f_add(in[0], in[1]), p[0], p[1]); }       \
  STEP(name##_gated) { out[0] = f_mul(f_##name(in[0], p[0], p[1]), in[1]); }        \
  STEP(name##_gradient) { out[0] = f_##name##_gradient(in[0], in[1], p[0], p[1]); } \
  IF_##gradient(                                                                    \
      STEP(name##_from_y) { out[0] = f_##name##_gradient_from_y(in[0], in[1], p[0], p[1]); })
LW_UNARY_FUNCTIONS(UNARY_STEPS)

#define BINARY_STEP(op, name, cost) \
  STEP(name) { out[0] = f_##name(in[0], in[1]); }
#define BINARY_GRADIENT_STEP(op, name, cost) \
  STEP(name##_gradient) { f_##name##_gradient(in[0], in[1], in[2], out, out + 1); }
LW_BINARY_FUNCTIONS(BINARY_STEP)
LW_NONLINEAR_BINARY_FUNCTIONS(BINARY_GRADIENT_STEP)

// Integers travel as the bits of floats.
#define INTEGER_UNARY_STEP(op, name) \
  STEP(name##_integer) { out[0] = v_from_bits(i_##name(v_bits(in[0]))); }
#define INTEGER_BINARY_STEP(op, name) \
  STEP(name##_integer) { out[0] = v_from_bits(i_##name(v_bits(in[0]), v_bits(in[1]))); }
LW_INTEGER_UNARY_FUNCTIONS(INTEGER_UNARY_STEP)
LW_INTEGER_BINARY_FUNCTIONS(INTEGER_BINARY_STEP)

STEP(weighted_sum) { out[0] = f_add(f_mul(in[0], p[0]), f_mul(in[1], p[1])); }
STEP(gelu_residual) { out[0] = f_add(f_gelu(f_add(in[0], in[1]), p[0], p[1]), in[2]); }
STEP(bilinear) { out[0] = v_fma(v_fma(in[0], p[0], p[1]), in[1], v_fma(in[0], p[2], p[3])); }
// For the 16-bit floats, the load and the store convert.
STEP(widen) { out[0] = in[0]; }
STEP(narrow) { out[0] = in[0]; }
STEP(dequantize) { out[0] = f_dequantize(in[0], p); }
STEP(quantize) { out[0] = f_quantize(in[0], p); }

STEP(sum) { sums[0] = v_add(sums[0], in[0]); }
STEP(moments) { f_add_moments(in[0], in[1], sums); }
STEP(normalize) { out[0] = f_normalize(in[0], in[1], in[2], in[3]); }
STEP(gradient_sums) { f_add_gradient_sums(in[0], in[1], in[2], sums); }
STEP(inference_gradient) {
  f_add_gradient_sums(in[0], in[2], in[3], sums);
  out[0] = v_mul(in[3], in[1]);
}
STEP(training_gradient) { out[0] = f_training_gradient(in[0], in[1], in[2], in[3], in[4], in[5]); }

STEP(normalize_residual) { out[0] = f_add(f_normalize(in[0], in[1], in[2], in[3]), in[4]); }
LW_INLINE vf through_relu(const vf* coefficients, vf x, vf dy) {
  const vf before = f_normalize(coefficients[0], coefficients[1], coefficients[2], x);
  return f_relu_gradient(before, dy, v_splat(0), v_splat(0));
}
STEP(relu_gradient_sums) {
  f_add_gradient_sums(in[0], in[3], through_relu(in, in[3], in[4]), sums);
}
STEP(relu_training_gradient) {
  out[0] = f_training_gradient(in[0], in[1], in[3], in[4], in[5], through_relu(in, in[5], in[6]));
}

#define SUMMED_GRADIENT_STEP(name, function)                \
  STEP(name##_gradient) {                                   \
    vf db;                                                  \
    f_##function##_gradient(in[1], in[0], in[2], out, &db); \
    sums[0] = v_add(sums[0], db);                           \
  }
SUMMED_GRADIENT_STEP(factor, mul)
SUMMED_GRADIENT_STEP(divisor, div)

#endif
