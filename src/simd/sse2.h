// SSE2: four lanes, on every x86-64 processor.
#ifndef LW_SIMD_SSE2_H
#define LW_SIMD_SSE2_H

#include <emmintrin.h>

typedef __m128 vf;
typedef __m128i vi;
typedef __m128 vm;

#define LW_LANES 4
#define LW_REGISTERS 16
#define LW_HAS_FMA 0
#define LW_HAS_F16 0
#define LW_HAS_STREAM 1

#define MM(name) _mm_##name
#define MM_SI(name) _mm_##name##_si128
#include "simd/x86.h"

LW_INLINE vf v_from_bits(vi x) { return _mm_castsi128_ps(x); }

LW_INLINE vm v_less(vf a, vf b) { return _mm_cmplt_ps(a, b); }
LW_INLINE vm v_less_equal(vf a, vf b) { return _mm_cmple_ps(a, b); }
LW_INLINE vm v_equal(vf a, vf b) { return _mm_cmpeq_ps(a, b); }
LW_INLINE vm vi_less(vi a, vi b) { return v_from_bits(_mm_cmplt_epi32(a, b)); }
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) {
  return v_or(v_keep(mask, if_true), v_drop(mask, if_false));
}

LW_INLINE vi vi_mul(vi a, vi b) {
  const vf even = v_from_bits(_mm_mul_epu32(a, b));
  const vf odd = v_from_bits(_mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32)));
  return _mm_shuffle_epi32(v_bits(_mm_shuffle_ps(even, odd, 0x88)), 0xd8);
}

#define v_load_partial v_load_partial
LW_INLINE vf v_load_partial(const float* from, size_t n) { return load_partial_quad(from, n); }
#define v_store_partial v_store_partial
LW_INLINE void v_store_partial(float* to, vf x, size_t n) { store_partial_quad(to, x, n); }

LW_INLINE vi vi_load_u16(const uint16_t* from) {
  return _mm_unpacklo_epi16(_mm_loadu_si64(from), _mm_setzero_si128());
}
LW_INLINE void vi_store_s16(uint16_t* to, vi x) { _mm_storeu_si64(to, _mm_packs_epi32(x, x)); }

// Each of four bytes, repeated to fill a lane.
LW_INLINE vi load_spread_bytes(const void* from) {
  const vi bytes = _mm_loadu_si32(from);
  const vi pairs = _mm_unpacklo_epi8(bytes, bytes);
  return _mm_unpacklo_epi16(pairs, pairs);
}
LW_INLINE vf v_load_s8(const int8_t* from) {
  return v_from_int(_mm_srai_epi32(load_spread_bytes(from), 24));
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  return v_from_int(_mm_srli_epi32(load_spread_bytes(from), 24));
}
LW_INLINE void v_store_s8(int8_t* to, vi x) {
  const vi words = _mm_packs_epi32(x, x);
  _mm_storeu_si32(to, _mm_packs_epi16(words, words));
}
LW_INLINE void v_store_u8(uint8_t* to, vi x) {
  const vi words = _mm_packs_epi32(x, x);
  _mm_storeu_si32(to, _mm_packus_epi16(words, words));
}
LW_INLINE vi order_packed(vi bytes) { return bytes; }

LW_INLINE float v_sum(vf x) { return sum_quad(x); }
LW_INLINE vf v_add_pairs(vf a, vf b) {
  return v_add(_mm_shuffle_ps(a, b, 0x88), _mm_shuffle_ps(a, b, 0xdd));
}
LW_INLINE void v_transpose(vf rows[LW_LANES]) { transpose_quads(rows); }

#include "simd/defaults.h"

#endif
