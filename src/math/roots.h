// sqrt and rsqrt.
#ifndef LW_MATH_ROOTS_H
#define LW_MATH_ROOTS_H

#include "math/polynomial.h"

#if LW_RSQRT_BITS
LW_INLINE vf reciprocal_root(vf x) {
  // The root is y / sqrt(1 - residual), and each term of that series adds the estimate's bits.
  const float series[] = {0.5f, 0.375f};
  const vf y = v_rsqrt_estimate(x);
  const vf residual = v_fnma(v_mul(x, y), y, v_splat(1));
  const vf factor = polynomial(residual, series, LW_RSQRT_BITS >= 14 ? 1 : 2);
  const vf step = v_mul(y, residual);
  const vf refined = v_fma(step, factor, y);
  // An estimate of zero or infinity cannot be refined: it makes the step NaN or -infinity.
  const vm usable = v_less(v_splat(-INFINITY), step);
  if (LW_RSQRT_BITS >= 14) return v_select(usable, refined, y);
  if (LW_LIKELY(vm_all(usable))) return refined;
  return v_select(usable, refined, v_div(v_splat(1), v_sqrt(x)));
}
#else
LW_INLINE vf reciprocal_root(vf x) { return v_div(v_splat(1), v_sqrt(x)); }
#endif

#if LW_RSQRT_BITS >= 14 && LW_LANES >= 16
// Faster than the divider, and as correctly rounded: one step refines the root and half its
// reciprocal together, and a second corrects the root by its exact residual.
LW_INLINE vf f_sqrt(vf x, vf alpha, vf beta) {
  const vf estimate = v_rsqrt_estimate(x);
  const vf rough = v_mul(x, estimate);
  const vf half = v_from_bits(vi_sub(v_bits(estimate), vi_splat(1 << 23)));
  const vf step = v_fnma(rough, half, v_splat(0.5f));
  const vf root = v_fma(rough, step, rough);
  // Zero, infinity and negative numbers make NaN here, and a tiny x has no normal residual.
  if (LW_UNLIKELY(!vm_all(v_less(v_splat(0x1p-38f), rough)))) return v_sqrt(x);
  return v_fma(v_fnma(root, root, x), v_fma(half, step, half), root);
}
#else
LW_INLINE vf f_sqrt(vf x, vf alpha, vf beta) { return v_sqrt(x); }
#endif
LW_INLINE vf f_sqrt_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  return v_div(dy, v_add(y, y));
}
LW_INLINE vf f_sqrt_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_mul(dy, v_mul(reciprocal_root(x), v_splat(0.5f)));
}

// Error: under 1.5 ULP.
LW_INLINE vf f_rsqrt(vf x, vf alpha, vf beta) { return reciprocal_root(x); }
LW_INLINE vf f_rsqrt_gradient_from_y(vf y, vf dy, vf alpha, vf beta) {
  // In this order no partial product overflows before the result does.
  return v_mul(v_mul(v_mul(dy, v_mul(y, v_splat(-0.5f))), y), y);
}
LW_INLINE vf f_rsqrt_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_div(v_mul(dy, v_mul(reciprocal_root(x), v_splat(-0.5f))), x);
}

#endif
