// sin and cos.
#ifndef LW_MATH_TRIGONOMETRIC_H
#define LW_MATH_TRIGONOMETRIC_H

#include "math/polynomial.h"
#include "math/selection.h"

// Below this, the parts of pi in sine() are enough.
#define LW_SINE_LIMIT (LW_HAS_FMA ? 0x1p18f : 0x1p11f)

// Replaces the lanes of y whose x needs all the bits of pi, which the C library has.
LW_RARE vf sine_of_large(vf x, vf y, bool cosine) {
  float arguments[LW_LANES];
  float results[LW_LANES];
  v_store(arguments, x);
  v_store(results, y);
  for (int i = 0; i < LW_LANES; i++) {
    if (fabsf(arguments[i]) < LW_SINE_LIMIT) continue;
    results[i] = cosine ? cosf(arguments[i]) : sinf(arguments[i]);
  }
  return v_load(results);
}

// Both are +-sin(x - n pi): n is an integer for the sine, and an integer less a half for the
// cosine.
LW_INLINE vf sine(vf x, bool cosine) {
#if LW_HAS_FMA
  const float kPi[] = {3.1415927f, -8.742278e-08f, -3.430249e-15f};
#else
  const float kPiInShortParts[] = {3.1416016f, -8.909032e-06f, 1.2153123e-10f, 1.0780606e-14f};
  const float* kPi = kPiInShortParts;
#endif
  const float kSine[] = {-0.16666658f, 0.00833303f, -0.00019806853f, 2.5995137e-06f};
  const vf turns = v_splat(0.318309886f);
  const vf shifted = cosine ? v_add(v_fma(x, turns, v_splat(0.5f)), v_splat(LW_SHIFTER))
                            : v_fma(x, turns, v_splat(LW_SHIFTER));
  vf n = v_sub(shifted, v_splat(LW_SHIFTER));
  if (cosine) n = v_sub(n, v_splat(0.5f));
  vf r = x;
  LW_UNROLL
  for (int i = 0; i < (LW_HAS_FMA ? 3 : 4); i++) r = v_fnma(n, v_splat(kPi[i]), r);

  const vf square = v_mul(r, r);
  const vf curve = v_fma(v_mul(square, polynomial(square, LW_TERMS(kSine))), r, r);
  const vf y = v_xor(clamp_to(curve, -1, 1), v_from_bits(vi_shift_left(v_bits(shifted), 31)));
  if (LW_LIKELY(vm_all(v_less(v_abs(x), v_splat(LW_SINE_LIMIT))))) return y;
  return sine_of_large(x, y, cosine);
}

// Error: under 2.5 ULP, like the cosine.
LW_INLINE vf f_sin(vf x, vf alpha, vf beta) { return sine(x, false); }
LW_INLINE vf f_sin_gradient(vf x, vf dy, vf alpha, vf beta) { return v_mul(dy, sine(x, true)); }

LW_INLINE vf f_cos(vf x, vf alpha, vf beta) { return sine(x, true); }
LW_INLINE vf f_cos_gradient(vf x, vf dy, vf alpha, vf beta) {
  return v_mul(v_neg(dy), sine(x, false));
}

#endif
