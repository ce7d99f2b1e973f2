// sigmoid, tanh and the activations made of them. Each takes at most one division.
#ifndef LW_MATH_LOGISTIC_H
#define LW_MATH_LOGISTIC_H

#include "math/exponential.h"

// From here on, x e^-x is lost beside 1.
#define LW_LOGISTIC_CEILING 21.0f

// 1 + e^-x, for x >= -LW_EXP_CEILING, where it is infinite.
LW_INLINE vf logistic_divisor(vf x) {
  const exp_factors e = split_exp(v_at_most(x, v_splat(LW_LOGISTIC_CEILING)), -1);
  return v_fma(e.scale, e.series, v_splat(1));
}
LW_INLINE vf logistic(vf x) {
  return v_div_nearly(v_splat(1), logistic_divisor(v_at_least(x, v_splat(-LW_EXP_CEILING))));
}

// sigmoid(x) + weight * sigmoid'(x), for x from LW_EXP_FLOOR to 40.
LW_INLINE vf gated_slope(vf x, vf weight) {
  const vf t = bounded_exp(x);
  const vf sum = v_add(t, v_splat(1));
  return v_div_nearly(v_mul(t, v_add(sum, weight)), v_mul(sum, sum));
}

// Error: under 3.8 ULP.
LW_INLINE vf f_sigmoid(vf x, vf alpha, vf beta) { return logistic(x); }
LW_INLINE vf f_sigmoid_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_fnma(y, y, y));
}
LW_INLINE vf f_sigmoid_gradient(vf x, vf dy, vf alpha, vf beta) {
  // The slope is even, and its negative side does not cancel.
  const vf t = exp_of_multiple(v_at_most(v_abs(x), v_splat(-LW_EXP_FLOOR)), -1);
  const vf sum = v_add(t, v_splat(1));
  return v_mul(dy, v_div_nearly(t, v_mul(sum, sum)));
}

// Error: under 4.0 ULP.
LW_INLINE vf f_tanh(vf x, vf alpha, vf beta) {
#if LW_LOOKUP_BITS == 5
  return v_copysign(piecewise(v_at_most(v_abs(x), v_splat(9.5f)), 0.75f, LW_TERMS(kTanhPieces)), x);
#else
  // (e^2x - 1) / (e^2x + 1) in the quotient form, with the ones moved onto the scale, where nothing
  // cancels.
  x = clamp_to(x, -9.5f, 9.5f);
  vf half_scale;
  const vf n = nearest_power_of_two(x, 2 * LW_LOG2E, -1, &half_scale);
  const vf z = v_fnma(n, v_splat(LW_LN2 / 2), x);
  const vf square = v_mul(z, z);
  const vf sum = v_add(v_fma(square, exp_even_factor(square, 2), z), v_splat(1));
  const vf deficit = v_sub(v_splat(0.5f), half_scale);
  return v_div_nearly(v_fnma(deficit, sum, z), v_sub(v_fnma(deficit, sum, sum), z));
#endif
}
LW_INLINE vf f_tanh_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_fnma(y, y, v_splat(1)));
}
LW_INLINE vf f_tanh_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_mul(dy, f_sigmoid_gradient(v_add(x, x), v_splat(4), alpha, beta));
}

// Error: under 3.8 ULP.
LW_INLINE vf f_silu(vf x, vf alpha, vf beta) {
  x = v_at_least(x, v_splat(-LW_EXP_CEILING));
  return v_div_nearly(x, logistic_divisor(x));
}
LW_INLINE vf f_silu_gradient(vf x, vf dy, vf alpha, vf beta) {
  x = clamp_to(x, LW_EXP_FLOOR, LW_LOGISTIC_CEILING);
  return v_mul(dy, gated_slope(x, x));
}

// gelu_tanh(x) = x * sigmoid(gelu_tanh_cubic(x, 1)); a weight of 3 gives x times the cubic's slope.
LW_INLINE vf gelu_tanh_cubic(vf x, float weight) {
  const float scale = 1.59576912f;  // sqrt(8 / pi)
  return v_mul(x, v_fma(v_mul(x, x), v_splat(weight * 0.044715f * scale), v_splat(scale)));
}
// Error: under 2.2 ULP for x >= 0.
LW_INLINE vf f_gelu_tanh(vf x, vf alpha, vf beta) {
  x = v_at_least(x, v_splat(-11));
  return v_div_nearly(
      x, logistic_divisor(v_at_least(gelu_tanh_cubic(x, 1), v_splat(-LW_EXP_CEILING))));
}
LW_INLINE vf f_gelu_tanh_gradient(vf x, vf dy, vf alpha, vf beta) {
  x = clamp_to(x, -11, 6);
  const vf argument = v_at_least(gelu_tanh_cubic(x, 1), v_splat(LW_EXP_FLOOR));
  return v_mul(dy, gated_slope(argument, gelu_tanh_cubic(x, 3)));
}

// Error: under 3.7 ULP.
LW_INLINE vf f_softplus(vf x, vf alpha, vf beta) {
  // log(1 + t) = 2 atanh(z / 2), with z = t / (1 + t / 2). Since z = t - z t / 2, the rounding of z
  // reaches only the smaller term.
  const float kSoftplus[] = {0.08333302f, 0.012506698f, 0.0021877473f, 0.0005469815f};
  const vf t = exp_of_multiple(v_abs_at_most(x, v_splat(-LW_EXP_FLOOR)), -1);
  const vf half = v_mul(t, v_splat(0.5f));
  const vf z = v_div_nearly(t, v_add(half, v_splat(1)));
  // The tiny addend keeps the square from being subnormal, which is slow on some processors.
  const vf square = v_fma(z, z, v_splat(0x1p-40f));
  const vf correction = v_fnma(square, polynomial(square, LW_TERMS(kSoftplus)), half);
  return v_add(relu(x), v_fnma(z, correction, t));
}
LW_INLINE vf f_softplus_gradient(vf x, vf dy, vf alpha, vf beta) { return v_mul(dy, logistic(x)); }

// With t = e^x, tanh(softplus(x)) = n / (n + 2) for n = t (t + 2).
LW_INLINE vf mish_numerator(vf t) { return v_fma(t, t, v_add(t, t)); }

// Error: under 5.7 ULP.
LW_INLINE vf f_mish(vf x, vf alpha, vf beta) {
  x = v_at_least(x, v_splat(LW_EXP_FLOOR));
  const vf n = mish_numerator(bounded_exp(v_at_most(x, v_splat(LW_LOGISTIC_CEILING))));
  return v_mul(x, v_div_nearly(n, v_add(n, v_splat(2))));
}
LW_INLINE vf f_mish_gradient(vf x, vf dy, vf alpha, vf beta) {
  x = clamp_to(x, LW_EXP_FLOOR, LW_LOGISTIC_CEILING);
  const vf t = bounded_exp(x);
  const vf n = mish_numerator(t);
  const vf d = v_add(n, v_splat(2));
  const vf numerator = v_fma(v_mul(x, v_splat(4)), v_fma(t, t, t), v_mul(n, d));
  return v_mul(dy, v_div_nearly(numerator, v_mul(d, d)));
}

#endif
