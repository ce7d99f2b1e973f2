// What AVX and AVX2 share: eight lanes of floats.
#ifndef LW_SIMD_X86_256_H
#define LW_SIMD_X86_256_H

#include <immintrin.h>

typedef __m256 vf;
typedef __m256i vi;
typedef __m256 vm;

#define LW_LANES 8
#define LW_REGISTERS 16
#define LW_HAS_STREAM 1

#define MM(name) _mm256_##name
#define MM_SI(name) _mm256_##name##_si256
#include "simd/x86.h"

LW_INLINE vf v_from_bits(vi x) { return _mm256_castsi256_ps(x); }
LW_INLINE __m128i low_half(vi x) { return _mm256_castsi256_si128(x); }
LW_INLINE __m128i high_half(vi x) { return _mm256_extractf128_si256(x, 1); }

LW_INLINE vm v_less(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
LW_INLINE vm v_less_equal(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
LW_INLINE vm v_equal(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }

#define v_round v_round
LW_INLINE vf v_round(vf x) { return _mm256_round_ps(x, _MM_FROUND_NINT | _MM_FROUND_NO_EXC); }
#define v_floor v_floor
LW_INLINE vf v_floor(vf x) { return _mm256_floor_ps(x); }
#define v_ceil v_ceil
LW_INLINE vf v_ceil(vf x) { return _mm256_ceil_ps(x); }

// The reciprocal, which a loop with one divisor takes once, is a little too large: enough to make
// up for the roundings, and too little to reach the next integer.
LW_INLINE __m128i divide_half(__m128i a, __m128i b) {
  const __m256d reciprocal = _mm256_div_pd(_mm256_set1_pd(1 + 0x1p-40), _mm256_cvtepi32_pd(b));
  return _mm256_cvttpd_epi32(_mm256_mul_pd(_mm256_cvtepi32_pd(a), reciprocal));
}
#define vi_div vi_div
LW_INLINE vi vi_div(vi a, vi b) {
  return _mm256_setr_m128i(divide_half(low_half(a), low_half(b)),
                           divide_half(high_half(a), high_half(b)));
}

#define v_load_partial v_load_partial
LW_INLINE vf v_load_partial(const float* from, size_t n) {
  if (n <= 4) return _mm256_zextps128_ps256(load_partial_quad(from, n));
  return _mm256_setr_m128(_mm_loadu_ps(from), load_partial_quad(from + 4, n - 4));
}
#define v_store_partial v_store_partial
LW_INLINE void v_store_partial(float* to, vf x, size_t n) {
  __m128 rest = _mm256_castps256_ps128(x);
  if (n > 4) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(x, 1);
    to += 4;
    n -= 4;
  }
  store_partial_quad(to, rest, n);
}

LW_INLINE __m128i pack_words(vi x) { return _mm_packs_epi32(low_half(x), high_half(x)); }
LW_INLINE void vi_store_s16(uint16_t* to, vi x) { _mm_storeu_si128((void*)to, pack_words(x)); }
LW_INLINE void v_store_s8(int8_t* to, vi x) {
  _mm_storeu_si64(to, _mm_packs_epi16(pack_words(x), _mm_setzero_si128()));
}
LW_INLINE void v_store_u8(uint8_t* to, vi x) {
  _mm_storeu_si64(to, _mm_packus_epi16(pack_words(x), _mm_setzero_si128()));
}

LW_INLINE vf low_halves(vf a, vf b) { return _mm256_permute2f128_ps(a, b, 0x20); }
LW_INLINE vf high_halves(vf a, vf b) { return _mm256_permute2f128_ps(a, b, 0x31); }

LW_INLINE float v_sum(vf x) {
  return sum_quad(_mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1)));
}
LW_INLINE vf v_add_pairs(vf a, vf b) {
  const vf low = low_halves(a, b);
  const vf high = high_halves(a, b);
  return v_add(_mm256_shuffle_ps(low, high, 0x88), _mm256_shuffle_ps(low, high, 0xdd));
}
LW_INLINE void v_transpose(vf rows[LW_LANES]) {
  transpose_quads(rows);
  transpose_quads(rows + 4);
  LW_UNROLL
  for (int i = 0; i < 4; i++) {
    const vf upper = rows[i];
    rows[i] = low_halves(upper, rows[i + 4]);
    rows[i + 4] = high_halves(upper, rows[i + 4]);
  }
}

#endif
