// pow, as exp(b log a). The product reaches 88, so the logarithm is carried in two floats.
#ifndef LW_MATH_POWER_H
#define LW_MATH_POWER_H

#include "math/logarithm.h"

typedef struct {
  vf high, low;
} wide_float;

// a * b - product, for a product near a * b.
LW_INLINE vf product_error(vf a, vf b, vf product) {
#if LW_HAS_FMA
  return v_fma(a, b, v_neg(product));
#else
  // Halves of 12 bits multiply exactly.
  const vf a_high = v_and(a, v_splat_bits(-(1 << 12)));
  const vf b_high = v_and(b, v_splat_bits(-(1 << 12)));
  const vf a_low = v_sub(a, a_high);
  const vf b_low = v_sub(b, b_high);
  const vf error = v_fma(a_high, b_low, v_sub(v_mul(a_high, b_high), product));
  return v_fma(a_low, b_low, v_fma(a_low, b_high, error));
#endif
}

// Exact if `large` is zero or has the larger exponent.
LW_INLINE wide_float wide_sum(vf large, vf small) {
  const vf high = v_add(large, small);
  const wide_float sum = {high, v_sub(small, v_sub(high, large))};
  return sum;
}

// log(a) for a finite a > 0, to about 31 bits.
LW_INLINE wide_float wide_log(vf a) {
  const float kWideLog[] = {0.012499923f, 0.0022320347f, 0.00044960453f};
  vf exponent;
  const vf f = v_sub(split_finite(a, 0.70710677f, &exponent), v_splat(1));
  // log(1 + f) = z + z^3 / 12 + z^5 / 80 + ..., with z = f / (1 + f / 2).
  const wide_float divisor = wide_sum(v_splat(1), v_mul(f, v_splat(0.5f)));
  const vf z = v_div_nearly(f, divisor.high);
  const vf excess = v_fma(z, divisor.low, product_error(z, divisor.high, f));
  const vf square = v_mul(z, z);
  const vf cube = v_mul(square, z);
  const vf cube_error = v_fma(product_error(z, z, square), z, product_error(square, z, cube));
  const vf factor = v_fma(square, polynomial(square, LW_TERMS(kWideLog)), v_splat(1.0f / 12));
  // z is too large by excess / divisor, and the series' slope over the divisor is about this.
  const vf slope = v_div_nearly(v_fma(square, v_splat(0.25f), v_splat(1)), divisor.high);
  const vf low = v_fnma(excess, slope, v_mul(cube_error, factor));

  const wide_float head = wide_sum(v_mul(exponent, v_splat(LW_LN2_HIGH)), z);
  const wide_float body = wide_sum(head.high, v_mul(cube, factor));
  const vf rest = v_add(v_add(head.low, body.low), low);
  return wide_sum(body.high, v_fma(exponent, v_splat(LW_LN2_LOW), rest));
}

// |a|^(b.high + b.low), given wide_log(|a|).
LW_INLINE vf power_of_magnitude(vf a, wide_float log, wide_float b) {
  // Zero and infinity have an infinite logarithm, whatever wide_log made of them.
  const vf magnitude = v_abs(a);
  const vm finite = is_between(magnitude, v_splat(0), v_splat(INFINITY));
  const vf infinite = v_mul(v_sub(magnitude, v_splat(1)), v_splat(INFINITY));
  const vf high = v_mul(v_select(finite, log.high, infinite), b.high);
  const vf low =
      v_fma(log.high, b.low, v_fma(log.low, b.high, product_error(log.high, b.high, high)));

  const vf x = clamp_to(high, LW_EXP_FLOOR, LW_EXP_CEILING);
  vf scale;
  const vf n = nearest_power_of_two(x, LW_LOG2E, -1, &scale);
  const vf rest = v_fnma(n, v_splat(LW_LN2_LOW), v_keep(v_equal(x, high), low));
  const vf r = v_add(v_fnma(n, v_splat(LW_LN2_HIGH), x), rest);
  const vf y = v_mul(scale, v_fma(half_expm1(r), v_splat(4), v_splat(2)));
  const vm one = vm_or(v_equal(magnitude, v_splat(1)), v_equal(b.high, v_splat(0)));
  return v_select(one, v_splat(1), y);
}

// What the sign of a does to a^b: a sign bit, or NaN for a finite a < 0 and a fractional b. An
// `odd_offset` of 0.5 asks the same of a^(b - 1).
LW_INLINE vf signed_power(vf magnitude, vf a, vf b, float odd_offset) {
  const vm whole = v_equal(v_round(b), b);
  const vf half = v_mul(v_abs_at_most(b, v_splat(0x1p24f)), v_splat(0.5f));
  const vm odd = v_equal(v_sub(half, v_floor(half)), v_splat(0.5f - odd_offset));
  const vf y = v_or(magnitude, v_keep(odd, v_sign_bit(a)));
  const vm negative = is_between(a, v_splat(-INFINITY), v_splat(0));
  return v_select(whole, y, v_select(negative, v_splat(NAN), magnitude));
}

// Error: under 1.6 ULP, on a sample.
LW_INLINE vf f_pow(vf a, vf b) {
  const wide_float exponent = {b, v_splat(0)};
  return signed_power(power_of_magnitude(a, wide_log(v_abs(a)), exponent), a, b, 0);
}

// b a^(b - 1) and a^b log a. A factor b or a^b of zero wins over an infinite one.
LW_INLINE void f_pow_gradient(vf a, vf b, vf dy, vf* da, vf* db) {
  const vm small = v_less(v_abs(b), v_splat(1));
  const wide_float less_one =
      wide_sum(v_select(small, v_splat(-1), b), v_select(small, b, v_splat(-1)));
  const vf lower = signed_power(power_of_magnitude(a, wide_log(v_abs(a)), less_one), a, b, 0.5f);
  const vm flat = vm_or(v_equal(b, v_splat(0)), v_equal(lower, v_splat(0)));
  *da = v_drop(flat, v_mul(dy, v_mul(b, lower)));
  const vf y = f_pow(a, b);
  *db = v_drop(v_equal(y, v_splat(0)), v_mul(dy, v_mul(y, logarithm(a))));
}

#endif
