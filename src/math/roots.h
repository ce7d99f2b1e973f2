// sqrt and rsqrt.
#ifndef LW_MATH_ROOTS_H
#define LW_MATH_ROOTS_H

#include "math/polynomial.h"

#if LW_RSQRT_BITS
LW_INLINE vf reciprocal_root(vf x) {
#if LW_RSQRT_BITS >= 14
  const vf y = v_rsqrt_estimate(x);
  const float series[] = {0.5f};
#else
  // Small inputs are scaled by 2^24, past the subnormals, and their estimate by 2^12.
  const vi step = v_bits(v_keep(v_less(x, v_splat(1)), v_splat_bits(12 << 23)));
  const vi root = vi_add(v_bits(v_splat(1)), step);
  const vf scaled = v_mul(x, v_from_bits(vi_add(root, step)));
  const vf y = v_mul(v_rsqrt_estimate(scaled), v_from_bits(root));
  const float series[] = {0.5f, 0.375f};
#endif
  // The root is y / sqrt(1 - residual). Zero and infinity, where y is exact, make that NaN.
  const vf residual = v_fnma(v_mul(x, y), y, v_splat(1));
  const vf refined = v_fma(v_mul(y, residual), polynomial(residual, LW_TERMS(series)), y);
  return v_select(v_is_number(residual), refined, y);
}
#else
LW_INLINE vf reciprocal_root(vf x) { return v_div(v_splat(1), v_sqrt(x)); }
#endif

LW_INLINE vf f_sqrt(vf x, vf alpha, vf beta) { return v_sqrt(x); }
LW_INLINE vf f_sqrt_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_div(dy, v_add(y, y));
}
LW_INLINE vf f_sqrt_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_mul(reciprocal_root(x), v_splat(0.5f)));
}

LW_INLINE vf f_rsqrt(vf x, vf alpha, vf beta) { return reciprocal_root(x); }
LW_INLINE vf f_rsqrt_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  // In this order no partial product overflows before the result does.
  return v_mul(v_mul(v_mul(dy, v_mul(y, v_splat(-0.5f))), y), y);
}
LW_INLINE vf f_rsqrt_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_div(v_mul(dy, v_mul(reciprocal_root(x), v_splat(-0.5f))), x);
}

#endif
