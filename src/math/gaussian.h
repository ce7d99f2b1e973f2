// erf and gelu.
#ifndef LW_MATH_GAUSSIAN_H
#define LW_MATH_GAUSSIAN_H

#include "math/exponential.h"

// Error: under 3.2 ULP.
LW_INLINE vf f_erf(vf x, vf alpha, vf beta) {
  // The linear term is split, so that most of it is not rounded.
  const float kLogErfc[] = {-0.12837921f,    -0.63661623f,   -0.10281749f,   0.019334182f,
                            -0.00022830992f, -0.0012315963f, 0.00037240243f, -3.9324583e-05f};
  const vf a = v_at_most(v_abs(x), v_splat(4));
  const vf log_erfc = v_fma(a, polynomial(a, LW_TERMS(kLogErfc)), v_neg(a));
  return v_copysign(expm1_of_negative(log_erfc), x);
}
LW_INLINE vf f_erf_gradient(vf x, vf dy, vf alpha, vf beta) {
  const vf bell = exp_of_multiple(v_at_most(v_mul(x, x), v_splat(-LW_EXP_FLOOR)), -1);
  return v_mul(dy, v_mul(bell, v_splat(1.12837917f)));
}

#if LW_LOOKUP_BITS == 5
// Below the table, log(-gelu(x)) is a parabola.
LW_SHARED vf far_gelu(vf x) {
  const float kLogGelu[] = {-0.97922784f, -0.0080205705f, -0.5002966f};
  return v_neg(bounded_exp(v_at_least(polynomial(x, LW_TERMS(kLogGelu)), v_splat(LW_EXP_FLOOR))));
}
#endif

// gelu(x) = relu(x) - a P(X > a), with a = |x| and X standard normal. The second term keeps a small
// relative error down to 1e-35, as bf16 needs.
// Error: under 5.0 ULP for x >= 0.
LW_INLINE vf f_gelu(vf x, vf alpha, vf beta) {
#if LW_LOOKUP_BITS == 5
  // The probability is tabulated around each quarter. The last piece, from 7.625 on, is zero.
  const vf a = v_abs_at_most(x, v_splat(7.75f));
  const vf shifted = v_add(a, v_splat(LW_SHIFTER / 4));
  const vf offset = v_sub(a, v_sub(shifted, v_splat(LW_SHIFTER / 4)));
  const vf tail = polynomial_of_piece(offset, v_bits(shifted), LW_TERMS(kNormalTailPieces));
  const vf y = v_fnma(a, tail, relu(x));
  const vm tabulated = v_less(v_splat(-7.625f), x);
  return LW_LIKELY(vm_all(tabulated)) ? y : v_select(tabulated, y, far_gelu(x));
#else
  // The probability is a bell curve times a rational function. The bell is zero where a is clamped.
  const float kBellRate[] = {0.50005f};
  const float kMillsRatio[][4] = {{12.669223f, 5.3250117f, 1.0f},
                                  {25.338444f, 30.867302f, 13.956388f, 2.448156f}};
  const vf a = v_abs_at_most(x, v_splat(sqrtf(-LW_EXP_FLOOR / kBellRate[0])));
  const vf bell = exp_of_multiple(v_mul(a, a), -kBellRate[0]);
  const vf numerator = v_mul(a, polynomial(a, kMillsRatio[0], 3));
  return v_fnma(bell, v_div_nearly(numerator, polynomial(a, kMillsRatio[1], 4)), relu(x));
#endif
}

// The slope less a half is odd, and beyond |x| = 5.8 it is a step to within the bound.
LW_INLINE vf f_gelu_gradient(vf x, vf dy, vf alpha, vf beta) {
#if LW_LOOKUP_BITS == 5
  const vf a = v_at_most(v_abs(x), v_splat(7));
  const vf odd = v_copysign(piecewise(a, 0.5f, LW_TERMS(kGeluSlopePieces)), x);
  return v_mul(dy, v_add(odd, v_splat(0.5f)));
#else
  const float kGeluSlope[][6] = {
      {4135405.0f, -160652.61f, 73755.36f, 99.55961f, 186.3631f, 1.0f},
      {5182956.5f, 1526346.6f, 212398.12f, 18259.635f, 995.3166f, 46.40193f}};
  const vf square = v_mul(x, x);
  const vf ratio = v_div_nearly(polynomial(square, LW_TERMS(kGeluSlope[0])),
                                polynomial(square, LW_TERMS(kGeluSlope[1])));
  const vm outside = v_less(v_splat(5.8f * 5.8f), square);
  return v_mul(
      dy, v_select(outside, v_keep(is_positive(x), v_splat(1)), v_fma(x, ratio, v_splat(0.5f))));
#endif
}

#endif
