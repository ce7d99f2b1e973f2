// exp and elu, and the two forms of the exponential that the other families build on.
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

// Rounds x * factor to an integer n, and sets *scale to 2^(n + shift). That is zero at 2^-127,
// infinite at 2^128, and meaningless beyond.
LW_INLINE vf nearest_power_of_two(vf x, float factor, int shift, vf* scale) {
  const vf shifter = v_splat(LW_SHIFTER + (float)(127 + shift));
  const vf shifted = v_fma(x, v_splat(factor), shifter);
  *scale = v_from_bits(vi_shift_left(v_bits(shifted), 23));
  return v_sub(shifted, shifter);
}

// ---- As a product: e^x = scale * series --------------------------------------------------------

#define LW_EXP_STEPS (LW_LOOKUP_BITS == 5 ? 32.0f : 8.0f)

// The series is near 2, so the scale stays finite for as long as e^x does. At these arguments the
// scale is exactly zero and infinity, which gives functions their limits for free.
#define LW_EXP_FLOOR ((-126 - 1 / LW_EXP_STEPS) * LW_LN2)
#define LW_EXP_CEILING ((129 - 1 / LW_EXP_STEPS) * LW_LN2)

typedef struct {
  vf scale, series;
} exp_factors;

// e^(rate * x), for a product between the floor and the ceiling. Any rate but +-1 adds a rounding.
LW_INLINE exp_factors split_exp(vf x, float rate) {
  exp_factors e;
#if LW_LOOKUP_BITS
  // n goes in fractional steps. With a short k whose product with log2(e) is very nearly a float,
  // r = k (x log2(e) - n) takes two operations and one rounding.
  const float kExpReduction[] = {1.3691406f, 1.9752524f};
  const float k = kExpReduction[0];
  const float shifter = LW_SHIFTER / LW_EXP_STEPS;
  const vf shifted = v_fma(x, v_splat(rate * LW_LOG2E), v_splat(shifter));
  const vf minus_kn = v_fnma(shifted, v_splat(k), v_splat(k * shifter));
  const vf r = v_fma(x, v_splat(rate * kExpReduction[1]), minus_kn);
  const vi step = v_bits(v_lookup(kExpSteps, v_bits(shifted)));
  e.scale = v_from_bits(vi_add(step, vi_shift_left(v_bits(shifted), 23 - LW_LOOKUP_BITS)));
  e.series = polynomial(r, LW_TERMS(kExpStepSeries));
#else
  const float kExpSeries[] = {2.0f,        1.9999994f,   0.99998295f,
                              0.33335277f, 0.083796434f, 0.016580487f};
  const float sign = rate > 0 ? 1 : -1;
  if (rate != sign) x = v_mul(x, v_splat(rate * sign));
  const vf n = nearest_power_of_two(x, sign * LW_LOG2E, -1, &e.scale);
  const vf r = v_fnma(n, v_splat(sign * LW_LN2_LOW), v_fnma(n, v_splat(sign * LW_LN2_HIGH), x));
  e.series = rate > 0 ? polynomial(r, LW_TERMS(kExpSeries))
                      : polynomial_of_negative(r, LW_TERMS(kExpSeries));
#endif
  return e;
}

LW_INLINE vf exp_of_multiple(vf x, float rate) {
  const exp_factors e = split_exp(x, rate);
  return v_mul(e.scale, e.series);
}

// e^x for x between the floor and the ceiling.
LW_INLINE vf bounded_exp(vf x) { return exp_of_multiple(x, 1); }
LW_INLINE vf exponential(vf x) { return bounded_exp(clamp_to(x, LW_EXP_FLOOR, LW_EXP_CEILING)); }

// ---- As a quotient: e^r = (even + r) / (even - r), for |r| <= ln(2) / 2 ------------------------

// even = r coth(r / 2) = 2 + r^2 * exp_even_factor(r^2). This form keeps e^r - 1 accurate near zero
// with only three terms. r and even are both in units of `unit`, a power of two.
LW_INLINE vf exp_even_factor(vf square, float unit) {
  const float kExpEven[] = {0.16666625f, -0.0027667186f};
  return v_fma(square, v_splat(kExpEven[1] * unit * unit * unit), v_splat(kExpEven[0] * unit));
}

// (e^r - 1) / 2.
LW_INLINE vf half_expm1(vf r) {
  const vf square = v_mul(r, r);
  return v_div_nearly(r, v_sub(v_splat(2), v_fnma(square, exp_even_factor(square, 1), r)));
}

// e^x - 1 for -87 <= x <= 0. The result saturates faster than a one-part ln 2 loses accuracy.
LW_INLINE vf expm1_of_negative(vf x) {
  vf scale;
  const vf r = v_fnma(nearest_power_of_two(x, LW_LOG2E, 0, &scale), v_splat(LW_LN2), x);
  return v_fma(v_add(scale, scale), half_expm1(r), v_sub(scale, v_splat(1)));
}

// ---- Functions ---------------------------------------------------------------------------------

// Error: under 2.9 ULP.
LW_INLINE vf f_exp(vf x, vf alpha, vf beta) { return exponential(x); }
LW_INLINE vf f_exp_gradient_from_y(vf y, vf dy, vf alpha, vf beta) { return v_mul(dy, y); }
LW_INLINE vf f_exp_gradient(vf x, vf dy, vf alpha, vf beta) { return v_mul(dy, exponential(x)); }

// Error: under 3.0 ULP.
LW_INLINE vf f_elu(vf x, vf alpha, vf beta) {
#if LW_LOOKUP_BITS == 5
  const vf curve = piecewise(v_abs_at_most(x, v_splat(19)), 1.5f, LW_TERMS(kEluPieces));
#else
  const vf curve = expm1_of_negative(v_at_least(x, v_splat(-18)));
#endif
  return v_select(v_less(x, v_splat(0)), v_mul(curve, alpha), x);
}
LW_INLINE vf f_elu_gradient(vf x, vf dy, vf alpha, vf beta) {
  const vf slope = v_mul(bounded_exp(v_at_least(x, v_splat(LW_EXP_FLOOR))), alpha);
  return v_select(is_positive(x), dy, v_mul(dy, slope));
}

#endif
