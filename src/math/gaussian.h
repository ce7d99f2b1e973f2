// erf and gelu.
#ifndef LW_MATH_GAUSSIAN_H
#define LW_MATH_GAUSSIAN_H

#include "math/exponential.h"

LW_INLINE vf f_erf(vf x, vf alpha, vf beta) {
  const vf a = v_at_most(v_abs(x), v_splat(4));
#if LW_HAS_LOOKUP
  return v_copysign(piecewise(a, 0.5f, LW_TERMS(kErfPieces)), x);
#else
  const float kLogErfc[] = {-0.12837921f,    -0.63661623f,   -0.10281749f,   0.019334182f,
                            -0.00022830992f, -0.0012315963f, 0.00037240243f, -3.9324583e-05f};
  const vf log_erfc = v_sub(v_mul(a, polynomial(a, LW_TERMS(kLogErfc))), a);
  return v_copysign(expm1_of_negative(log_erfc), x);
#endif
}
LW_INLINE vf f_erf_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_mul(exponential(v_neg(v_mul(x, x))), v_splat(1.12837917f)));
}

// P(X > a) for a standard normal X, with a small relative error far into the tail. It is exactly
// zero at the end of its range, LW_NORMAL_TAIL_END.
#define LW_NORMAL_TAIL_END 13.0f
LW_INLINE vf normal_tail(vf a) {
  // The fit is of log2(2 P), and the exponential is taken in base 2.
#if LW_HAS_LOOKUP
  const vf exponent = piecewise(a, 1, LW_TERMS(kNormalTailPieces));
#else
  const float kNormalTail[] = {-1.1511277f,     -0.4589938f,    -0.05312652f,  0.007880238f,
                               -0.00067289785f, -6.463639e-07f, 7.351231e-06f, -8.165662e-07f,
                               3.941352e-08f,   -7.394346e-10f};
  const vf exponent = v_mul(a, polynomial(a, LW_TERMS(kNormalTail)));
#endif
  const float kExp2Even[] = {2.88539f, 0.11552541f, -0.00092593505f};
  const vf shifter = v_splat(LW_SHIFTER + 126);
  const vf shifted = v_add(exponent, shifter);
  const vf r = v_sub(exponent, v_sub(shifted, shifter));
  const exp_parts e = {v_from_bits(vi_shift_left(v_bits(shifted), 23)), r,
                       polynomial(v_mul(r, r), LW_TERMS(kExp2Even))};
  return exp_quotient(e);
}

LW_INLINE vf f_gelu(vf x, vf alpha, vf beta) {
  const vf a = v_abs_at_most(x, v_splat(LW_NORMAL_TAIL_END));
  return v_fnma(a, normal_tail(a), relu(x));
}
LW_INLINE vf f_gelu_gradient(vf x, vf dy, vf alpha, vf beta) {
  // The slope less a half is odd.
#if LW_HAS_LOOKUP
  const vf a = v_at_most(v_abs(x), v_splat(7));
  const vf odd = v_copysign(piecewise(a, 0.5f, LW_TERMS(kGeluSlopePieces)), x);
  return v_mul(dy, v_add(odd, v_splat(0.5f)));
#else
  const float kGeluSlope[] = {0.5f,         -0.79773015f,  0.24827117f,   -0.12642518f,
                              0.050503954f, -0.014198567f, 0.0023857893f, -0.00017496824f};
  const vf a = v_at_most(v_abs(x), v_splat(13.27f));
  const vf density = exp_quotient(split_exp_roughly(v_mul(v_mul(a, a), v_splat(-0.5f)), 0));
  const vf odd = v_fnma(density, polynomial(a, LW_TERMS(kGeluSlope)), v_splat(0.5f));
  return v_mul(dy, v_add(v_copysign(odd, x), v_splat(0.5f)));
#endif
}

#endif
