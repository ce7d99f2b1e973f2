// log.
#ifndef LW_MATH_LOGARITHM_H
#define LW_MATH_LOGARITHM_H

#include "math/exponential.h"

// A positive, normal x is mantissa * 2^exponent, with the mantissa in [low, 2 low).
LW_INLINE vf split_normal(vf x, float low, vf* exponent) {
  const vi whole = vi_and(vi_sub(v_bits(x), v_bits(v_splat(low))), vi_splat(-(1 << 23)));
  *exponent = v_from_int(vi_shift_right(whole, 23));
  return v_from_bits(vi_sub(v_bits(x), whole));
}

// The same for any x >= 0. Zero and infinity get an exponent of -150 and 128.
LW_INLINE vf split_finite(vf x, float low, vf* exponent) {
  const vm subnormal = v_less(x, v_splat(0x1p-126f));
  const vf mantissa =
      split_normal(v_mul(x, v_select(subnormal, v_splat(0x1p23f), v_splat(1))), low, exponent);
  *exponent = v_sub(*exponent, v_keep(subnormal, v_splat(23)));
  return mantissa;
}

#if LW_HAS_EXPONENT && LW_LOOKUP_BITS == 5
// log(m) = log(m c) - log(c), with a c near 1 / m whose logarithm is very nearly a float. The first
// and last c are 1 and 1/2, so nothing cancels around x = 1.
LW_INLINE vf logarithm(vf x) {
  const float kLog1p[] = {1.0f, -0.50000054f, 0.33337936f, -0.24548343f};
  const vf mantissa = v_mantissa(x);
  const vi step = vi_shift_right(v_bits(mantissa), 18);
  const vf r = v_fma(mantissa, v_lookup(kLogSteps[0], step), v_splat(-1));
  const vf base = v_fma(v_exponent(x), v_splat(LW_LN2), v_lookup(kLogSteps[1], step));
  return v_fma(r, polynomial(r, LW_TERMS(kLog1p)), base);
}
#else
// log(m) = 2 atanh(w) with f = m - 1 and w = f / (m + 1). Since 2 w = f - w f, the rounding of w
// reaches only the smaller term.
LW_INLINE vf log_of_parts(vf mantissa, vf exponent) {
  const float kLog[] = {0.6666695f, 0.39957675f, 0.30363452f};
  const vf f = v_sub(mantissa, v_splat(1));
  const vf w = v_div_nearly(f, v_add(mantissa, v_splat(1)));
  const vf square = v_mul(w, w);
  const vf correction = v_fnma(square, polynomial(square, LW_TERMS(kLog)), f);
  return v_fma(exponent, v_splat(LW_LN2), v_fnma(w, correction, f));
}

LW_RARE vf log_of_any(vf x) {
  vf exponent;
  const vf mantissa = split_finite(x, 0.75f, &exponent);
  const vf special = v_select(v_equal(x, v_splat(0)), v_splat(-INFINITY), v_sqrt(x));
  return v_select(is_between(x, v_splat(0), v_splat(INFINITY)), log_of_parts(mantissa, exponent),
                  special);
}

LW_INLINE vf logarithm(vf x) {
  // The addition carries infinity and NaN over into the negative numbers.
  const vm normal = vi_less(vi_splat((2 << 23) - 1), vi_add(v_bits(x), vi_splat(1 << 23)));
  if (LW_UNLIKELY(!vm_all(normal))) return log_of_any(x);
  vf exponent;
  const vf mantissa = split_normal(x, 0.75f, &exponent);
  return log_of_parts(mantissa, exponent);
}
#endif

// Error: under 1.7 ULP.
LW_INLINE vf f_log(vf x, vf alpha, vf beta) { return logarithm(x); }
LW_INLINE vf f_log_gradient(vf x, vf dy, vf alpha, vf beta) { return v_div(dy, x); }

#endif
