// Evaluates the fits that scripts/coefficients.py makes. Coefficients start at the constant term.
#ifndef LW_MATH_POLYNOMIAL_H
#define LW_MATH_POLYNOMIAL_H

#define LW_TERMS(array) (array), (int)(sizeof(array) / sizeof((array)[0]))

// Adding this to a number below 2^22 rounds it to an integer, which the low bits then hold.
#define LW_SHIFTER 0x1.8p23f

LW_INLINE vf polynomial(vf x, const float* terms, int count) {
  vf sum = v_splat(terms[count - 1]);
  LW_UNROLL
  for (int i = count - 2; i >= 0; i--) {
    const bool monic = i == count - 2 && terms[count - 1] == 1;
    sum = monic ? v_add(x, v_splat(terms[i])) : v_fma(sum, x, v_splat(terms[i]));
  }
  return sum;
}

// The polynomial at -x.
LW_INLINE vf polynomial_of_negative(vf x, const float* terms, int count) {
  vf sum = v_splat(terms[count - 1]);
  LW_UNROLL
  for (int i = count - 2; i >= 0; i--) sum = v_fnma(sum, x, v_splat(terms[i]));
  return sum;
}

#if LW_LOOKUP_BITS == 5
// Each lane takes its own polynomial: column piece % 32 of the terms.
LW_INLINE vf polynomial_of_piece(vf x, vi piece, const float (*terms)[32], int count) {
  vf sum = v_lookup(terms[count - 1], piece);
  LW_UNROLL
  for (int i = count - 2; i >= 0; i--) sum = v_fma(sum, x, v_lookup(terms[i], piece));
  return sum;
}

// For x >= 0, with eight pieces to each binade of x + offset, so that they widen as x grows.
LW_INLINE vf piecewise(vf x, float offset, const float (*terms)[32], int count) {
  return polynomial_of_piece(x, vi_shift_right(v_bits(v_add(x, v_splat(offset))), 20), terms,
                             count);
}
#endif

#endif
