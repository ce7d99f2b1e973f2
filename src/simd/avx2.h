// AVX2 with FMA and F16C.
#ifndef LW_SIMD_AVX2_H
#define LW_SIMD_AVX2_H

#define LW_HAS_FMA 1
#define LW_HAS_F16 1

#include "simd/x86_256.h"

LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) {
  return _mm256_blendv_ps(if_false, if_true, mask);
}
LW_INLINE vm vi_less(vi a, vi b) { return v_from_bits(_mm256_cmpgt_epi32(b, a)); }

#define LW_LOOKUP_BITS 3
LW_INLINE vf v_lookup(const float table[8], vi index) { return v_permute(v_load(table), index); }
#define LW_RSQRT_BITS 11
LW_INLINE vf v_rsqrt_estimate(vf x) { return _mm256_rsqrt_ps(x); }

#define v_permute v_permute
LW_INLINE vf v_permute(vf x, vi lanes) { return _mm256_permutevar8x32_ps(x, lanes); }

LW_INLINE vi vi_load_u16(const uint16_t* from) {
  return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void*)from));
}
LW_INLINE vf v_load_f16(const uint16_t* from) {
  vf x = _mm256_cvtph_ps(_mm_loadu_si128((const void*)from));
  LW_HIDE_ORIGIN(x);
  return x;
}
LW_INLINE void v_store_f16(uint16_t* to, vf x) {
  _mm_storeu_si128((void*)to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}
#define v_load_bf16 v_load_bf16
LW_INLINE vf v_load_bf16(const uint16_t* from) {
  const vi twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void*)from));
  const vi bytes = _mm256_setr_epi32(0x01008080, 0x03028080, 0x05048080, 0x07068080, 0x09088080,
                                     0x0b0a8080, 0x0d0c8080, 0x0f0e8080);
  return v_from_bits(_mm256_shuffle_epi8(twice, bytes));
}
LW_INLINE vf v_load_s8(const int8_t* from) {
  return v_from_int(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  return v_from_int(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
}
LW_INLINE vi order_packed(vi bytes) {
  return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

// Looks up the low nibble in rows `row` and `row + 8` of a 16 x 16 table. A shuffle gives zero
// where the index has its top bit set, so only the row on x's side answers.
LW_INLINE vi lookup_row_pair(const uint8_t* table, size_t row, vi x) {
  const vi low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void*)(table + 16 * row)));
  const vi high =
      _mm256_broadcastsi128_si256(_mm_loadu_si128((const void*)(table + 16 * row + 128)));
  const vi flipped = _mm256_xor_si256(x, _mm256_set1_epi8(INT8_MIN));
  return _mm256_or_si256(_mm256_shuffle_epi8(low, x), _mm256_shuffle_epi8(high, flipped));
}

// Bits 4 and 5 of x choose among four such pairs.
LW_INLINE vi lookup_four_pairs(const uint8_t* table, size_t row, vi x) {
  const vi bit4 = _mm256_slli_epi16(x, 3);
  return _mm256_blendv_epi8(
      _mm256_blendv_epi8(lookup_row_pair(table, row, x), lookup_row_pair(table, row + 1, x), bit4),
      _mm256_blendv_epi8(lookup_row_pair(table, row + 2, x), lookup_row_pair(table, row + 3, x),
                         bit4),
      _mm256_slli_epi16(x, 2));
}

#define v_lookup_bytes v_lookup_bytes
LW_INLINE void v_lookup_bytes(uint8_t* y, const uint8_t* x, size_t n, const uint8_t table[256]) {
  size_t i = 0;
  for (; i + sizeof(vi) <= n; i += sizeof(vi)) {
    const vi index = _mm256_loadu_si256((const void*)(x + i));
    _mm256_storeu_si256((void*)(y + i), _mm256_blendv_epi8(lookup_four_pairs(table, 0, index),
                                                           lookup_four_pairs(table, 4, index),
                                                           _mm256_add_epi8(index, index)));
  }
  for (; i < n; i++) y[i] = table[x[i]];
}

#include "simd/defaults.h"

#endif
