// exp and elu, and the exponential that the other families build on.
#ifndef LW_MATH_EXPONENTIAL_H
#define LW_MATH_EXPONENTIAL_H

#include "math/polynomial.h"
#include "math/selection.h"
#include "math/tables.h"

#define LW_LOG2E 1.44269504f
#define LW_LN2 0.693147181f
// ln 2 in two parts. The first has 12 bits, so that its multiples are exact.
#define LW_LN2_HIGH 0x1.62ep-1f
#define LW_LN2_LOW 3.19461849e-05f

// Here the scale of an unshifted exp_parts is exactly zero, so limits at -infinity come for free.
#define LW_EXP_FLOOR (-88.0f)

// e^x = 2^n * e^r, and e^r = (even + r) / (even - r) with even = r coth(r / 2), which takes only
// three terms. Most activations divide anyway, and fold this quotient into their own.
typedef struct {
  vf scale;  // 2^(n + shift)
  vf r;
  vf even;
} exp_parts;

// Rounds x * factor to an integer n, and sets *scale to 2^(n + shift): zero at 2^-127.
LW_INLINE vf nearest_power_of_two(vf x, float factor, int shift, vf* scale) {
  const vf shifter = v_splat(LW_SHIFTER + (float)(127 + shift));
  const vf shifted = v_fma(x, v_splat(factor), shifter);
  *scale = v_from_bits(vi_shift_left(v_bits(shifted), 23));
  return v_sub(shifted, shifter);
}

LW_INLINE vf minus_ln2_times(vf x, vf n) {
  return v_fnma(n, v_splat(LW_LN2_LOW), v_fnma(n, v_splat(LW_LN2_HIGH), x));
}

LW_INLINE exp_parts exp_parts_of(vf scale, vf r) {
  const float kExpEven[] = {2.0f, 0.16666625f, -0.0027667186f};
  const exp_parts e = {scale, r, polynomial(v_mul(r, r), LW_TERMS(kExpEven))};
  return e;
}

// 2^(n + shift) must lie in [2^-127, 2^127].
LW_INLINE exp_parts split_exp(vf x, int shift) {
  vf scale;
  const vf n = nearest_power_of_two(x, LW_LOG2E, shift, &scale);
  return exp_parts_of(scale, minus_ln2_times(x, n));
}

// One operation less, and an error that grows with |x|: for results that saturate as it does.
LW_INLINE exp_parts split_exp_roughly(vf x, int shift) {
  vf scale;
  const vf n = nearest_power_of_two(x, LW_LOG2E, shift, &scale);
  return exp_parts_of(scale, v_fnma(n, v_splat(LW_LN2), x));
}

LW_INLINE vf exp_numerator(exp_parts e) { return v_mul(e.scale, v_add(e.even, e.r)); }
LW_INLINE vf exp_denominator(exp_parts e) { return v_sub(e.even, e.r); }
LW_INLINE vf exp_quotient(exp_parts e) { return v_div(exp_numerator(e), exp_denominator(e)); }

// e^x from parts with a shift of -1, which leaves room for n = 128. It rounds less than
// exp_quotient.
LW_INLINE vf exp_from_half(exp_parts e) {
  return v_mul(e.scale, v_fma(v_div(e.r, exp_denominator(e)), v_splat(4), v_splat(2)));
}

// e^x - 1 for -18 <= x <= 0.
LW_INLINE vf expm1_of_negative(vf x) {
  const exp_parts e = split_exp_roughly(x, 0);
  return v_fma(v_add(e.scale, e.scale), v_div(e.r, exp_denominator(e)), v_sub(e.scale, v_splat(1)));
}

// Arguments at which exp_from_half gives zero and infinity.
#define LW_EXP_UNDERFLOW (-87.3365f)
#define LW_EXP_OVERFLOW 88.73f

LW_INLINE vf exponential(vf x) {
  x = clamp_to(x, LW_EXP_UNDERFLOW, LW_EXP_OVERFLOW);
#if LW_HAS_LOOKUP
  // n goes in steps of 1/32. The table has 2^(n - 1) for each fraction, less the bits that the
  // fraction itself adds to the scale.
  const float kExpStep[] = {2.0f, 2.0000293f, 1.0000098f};
  const vf shifter = v_splat(LW_SHIFTER / 32);
  const vf shifted = v_fma(x, v_splat(LW_LOG2E), shifter);
  const vf r = minus_ln2_times(x, v_sub(shifted, shifter));
  const vi step = v_bits(v_lookup(kExpSteps, v_bits(shifted)));
  const vf scale = v_from_bits(vi_add(step, vi_shift_left(v_bits(shifted), 18)));
  return v_mul(scale, polynomial(r, LW_TERMS(kExpStep)));
#else
  return exp_from_half(split_exp(x, -1));
#endif
}

LW_INLINE vf f_exp(vf x, vf alpha, vf beta) { return exponential(x); }
LW_INLINE vf f_exp_gradient_from_y(vf y, vf dy, vf alpha, vf beta) { return v_mul(dy, y); }
LW_INLINE vf f_exp_gradient(vf x, vf dy, vf alpha, vf beta) { return v_mul(dy, exponential(x)); }

LW_INLINE vf f_elu(vf x, vf alpha, vf beta) {
#if LW_HAS_LOOKUP
  const vf curve = piecewise(v_abs_at_most(x, v_splat(19)), 1.5f, LW_TERMS(kEluPieces));
#else
  const vf curve = expm1_of_negative(v_at_least(x, v_splat(-18)));
#endif
  return v_select(v_less(x, v_splat(0)), v_mul(curve, alpha), x);
}
LW_INLINE vf f_elu_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_select(is_positive(x), dy, v_mul(dy, v_mul(exponential(x), alpha)));
}

#endif
