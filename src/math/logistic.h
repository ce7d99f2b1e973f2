// sigmoid, tanh and the activations made of them. Each takes one division.
#ifndef LW_MATH_LOGISTIC_H
#define LW_MATH_LOGISTIC_H

#include "math/exponential.h"

// From here on, e^x + 1 rounds to e^x.
#define LW_LOGISTIC_CEILING 20.0f

LW_INLINE vf logistic_argument(vf x) { return clamp_to(x, LW_EXP_FLOOR, LW_LOGISTIC_CEILING); }

// x where it weights a logistic factor: -infinity times zero would be NaN.
LW_INLINE vf logistic_weight(vf x) { return v_at_least(x, v_splat(LW_EXP_FLOOR)); }

LW_INLINE vf logistic_of(exp_parts e) {
  const vf numerator = exp_numerator(e);
  return v_div(numerator, v_add(numerator, exp_denominator(e)));
}
LW_INLINE vf logistic(vf x) { return logistic_of(split_exp(logistic_argument(x), 0)); }

// sigmoid(x) + weight * sigmoid'(x), for a logistic_argument.
LW_INLINE vf gated_slope(vf x, vf weight) {
  const exp_parts e = split_exp_roughly(x, 0);
  const vf sum = v_add(exp_numerator(e), exp_denominator(e));
  return v_div(v_mul(exp_numerator(e), v_fma(weight, exp_denominator(e), sum)), v_mul(sum, sum));
}

LW_INLINE vf f_sigmoid(vf x, vf alpha, vf beta) { return logistic(x); }
LW_INLINE vf f_sigmoid_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_mul(y, v_sub(v_splat(1), y)));
}
LW_INLINE vf f_sigmoid_gradient(vf x, vf dy, vf alpha, vf beta) {
  // The slope is even, and the negative side does not cancel.
  const exp_parts e = split_exp_roughly(v_at_least(v_neg(v_abs(x)), v_splat(LW_EXP_FLOOR)), 0);
  return f_sigmoid_gradient_from_y(logistic_of(e), dy, alpha, beta);
}

LW_INLINE vf f_tanh(vf x, vf alpha, vf beta) {
  const vf a = v_at_most(v_abs(x), v_splat(9.5f));
#if LW_HAS_LOOKUP
  return v_copysign(piecewise(a, 1, LW_TERMS(kTanhPieces)), x);
#else
  // (e^2a - 1) / (e^2a + 1), with the subtraction done on the scale, where it is exact.
  const exp_parts e = split_exp_roughly(v_add(a, a), -1);
  const vf numerator = v_fma(v_sub(e.scale, v_splat(0.5f)), v_add(e.even, e.r), e.r);
  return v_or(v_div(numerator, v_add(numerator, exp_denominator(e))), v_sign_bit(x));
#endif
}
LW_INLINE vf f_tanh_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_fnma(y, y, v_splat(1)));
}
LW_INLINE vf f_tanh_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_mul(dy, f_sigmoid_gradient(v_add(x, x), v_splat(4), alpha, beta));
}

LW_INLINE vf f_silu(vf x, vf alpha, vf beta) { return v_mul(logistic_weight(x), logistic(x)); }
LW_INLINE vf f_silu_gradient(vf x, vf dy, vf alpha, vf beta) {
  x = clamp_to(x, LW_EXP_FLOOR, 24);
  return v_mul(dy, gated_slope(x, x));
}

// x * (1 + cubic * x^2) * sqrt(8 / pi).
LW_INLINE vf gelu_tanh_cubic(vf x, float cubic) {
  const float scale = 1.59576912f;
  return v_mul(x, v_fma(v_mul(x, x), v_splat(cubic * scale), v_splat(scale)));
}
// Here the argument of the sigmoid is LW_EXP_FLOOR, near enough to give zero.
#define LW_GELU_TANH_FLOOR (-10.03f)

LW_INLINE vf f_gelu_tanh(vf x, vf alpha, vf beta) {
  x = v_at_least(x, v_splat(LW_GELU_TANH_FLOOR));
  const vf argument = gelu_tanh_cubic(v_at_most(x, v_splat(6)), 0.044715f);
  return v_mul(x, logistic_of(split_exp_roughly(argument, 0)));
}
LW_INLINE vf f_gelu_tanh_gradient(vf x, vf dy, vf alpha, vf beta) {
  x = clamp_to(x, LW_GELU_TANH_FLOOR, 6);
  return v_mul(dy, gated_slope(gelu_tanh_cubic(x, 0.044715f), gelu_tanh_cubic(x, 3 * 0.044715f)));
}

LW_INLINE vf f_softplus(vf x, vf alpha, vf beta) {
  // log(1 + t) = 2 atanh(w), with t = e^-|x| and w = t / (2 + t).
  const float kSoftplus[] = {0.08333302f, 0.012506698f, 0.0021877473f, 0.0005469815f};
  const vf negative = v_at_least(v_or(x, v_splat_bits(INT32_MIN)), v_splat(LW_EXP_FLOOR));
  const exp_parts e = split_exp(negative, 0);
  const vf z = v_div(exp_numerator(e), v_fma(exp_numerator(e), v_splat(0.5f), exp_denominator(e)));
  // Held away from zero, since a subnormal square is slow on some processors.
  const vf held = v_at_least(z, v_splat(0x1p-16f));
  const vf square = v_mul(held, held);
  return v_add(relu(x), v_fma(v_mul(square, polynomial(square, LW_TERMS(kSoftplus))), z, z));
}
LW_INLINE vf f_softplus_gradient(vf x, vf dy, vf alpha, vf beta) { return v_mul(dy, logistic(x)); }

// With e^x = u / v, tanh(softplus(x)) = n / (n + 2 v^2) for n = u (u + 2 v).
LW_INLINE vf f_mish(vf x, vf alpha, vf beta) {
  const exp_parts e = split_exp(logistic_argument(x), 0);
  const vf u = exp_numerator(e);
  const vf v = exp_denominator(e);
  const vf twice_v = v_add(v, v);
  const vf n = v_mul(u, v_add(u, twice_v));
  return v_mul(logistic_weight(x), v_div(n, v_fma(twice_v, v, n)));
}
LW_INLINE vf f_mish_gradient(vf x, vf dy, vf alpha, vf beta) {
  x = logistic_argument(x);
  const vf t = exp_quotient(split_exp_roughly(x, 0));
  const vf n = v_mul(t, v_add(t, v_splat(2)));
  const vf d = v_add(n, v_splat(2));
  const vf gate_slope = v_div(v_fma(t, t, t), d);
  return v_mul(dy, v_div(v_fma(v_mul(x, v_splat(4)), gate_slope, n), d));
}

#endif
