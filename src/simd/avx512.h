// AVX-512 F, VL, BW and DQ. VBMI and BF16 are used where the compiler's flags allow them.
#ifndef LW_SIMD_AVX512_H
#define LW_SIMD_AVX512_H

#include <immintrin.h>

typedef __m512 vf;
typedef __m512i vi;
typedef __mmask16 vm;

#define LW_LANES 16
#define LW_REGISTERS 32
#define LW_HAS_FMA 1
#define LW_HAS_F16 1
#define LW_HAS_STREAM 1

#define MM(name) _mm512_##name
#define MM_SI(name) _mm512_##name##_si512
#include "simd/x86.h"

LW_INLINE vf v_from_bits(vi x) { return _mm512_castsi512_ps(x); }

LW_INLINE vm v_less(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
LW_INLINE vm v_less_equal(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
LW_INLINE vm v_equal(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
LW_INLINE vm vi_less(vi a, vi b) { return _mm512_cmplt_epi32_mask(a, b); }
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) {
  return _mm512_mask_mov_ps(if_false, mask, if_true);
}
LW_INLINE vm vm_and(vm a, vm b) { return _kand_mask16(a, b); }
LW_INLINE vm vm_or(vm a, vm b) { return _kor_mask16(a, b); }
LW_INLINE bool vm_all(vm mask) { return _kortestc_mask16_u8(mask, mask); }

#define v_max v_max
LW_INLINE vf v_max(vf a, vf b) {
  // vrangeps orders the zeros, but passes over a quiet NaN.
  return _mm512_mask_range_ps(v_splat(NAN), _mm512_cmp_ps_mask(a, b, _CMP_ORD_Q), a, b, 5);
}
#define v_copysign v_copysign
LW_INLINE vf v_copysign(vf magnitude, vf sign) {
  return v_from_bits(
      _mm512_ternarylogic_epi32(v_bits(magnitude), v_bits(sign), vi_splat(INT32_MAX), 0xe4));
}

#define v_abs_at_most v_abs_at_most
LW_INLINE vf v_abs_at_most(vf x, vf limit) { return _mm512_range_ps(x, limit, 10); }
#define v_within v_within
LW_INLINE vf v_within(vf x, float limit) { return _mm512_range_ps(x, v_splat(limit), 2); }

#define LW_LOOKUP_BITS 5
LW_INLINE vf v_lookup(const float table[32], vi index) {
  return _mm512_permutex2var_ps(v_load(table), index, v_load(table + LW_LANES));
}
#define LW_HAS_EXPONENT 1
LW_INLINE vf v_exponent(vf x) { return _mm512_getexp_ps(x); }
LW_INLINE vf v_mantissa(vf x) { return _mm512_getmant_ps(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan); }
#define LW_RSQRT_BITS 14
LW_INLINE vf v_rsqrt_estimate(vf x) { return _mm512_rsqrt14_ps(x); }

#define v_round v_round
LW_INLINE vf v_round(vf x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT); }
#define v_floor v_floor
LW_INLINE vf v_floor(vf x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF); }
#define v_ceil v_ceil
LW_INLINE vf v_ceil(vf x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF); }

// ---- Lanes -------------------------------------------------------------------------------------

LW_INLINE uint64_t first_bits(size_t n) { return (UINT64_C(1) << n) - 1; }

#define v_keep_first v_keep_first
LW_INLINE vf v_keep_first(vf x, size_t n) { return _mm512_maskz_mov_ps((vm)first_bits(n), x); }
#define v_permute v_permute
LW_INLINE vf v_permute(vf x, vi lanes) { return _mm512_permutexvar_ps(lanes, x); }

LW_INLINE float v_sum(vf x) {
  const __m256 half = _mm256_add_ps(_mm512_castps512_ps256(x), _mm512_extractf32x8_ps(x, 1));
  return sum_quad(_mm_add_ps(_mm256_castps256_ps128(half), _mm256_extractf128_ps(half, 1)));
}
LW_INLINE vf v_add_pairs(vf a, vf b) {
  const vi even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  const vi odd = vi_add(even, vi_splat(1));
  return v_add(_mm512_permutex2var_ps(a, even, b), _mm512_permutex2var_ps(a, odd, b));
}

// Leaves the even 128-bit parts of both vectors in a, and the odd ones in b.
LW_INLINE void deal_quads(vf* a, vf* b) {
  const vf even = _mm512_shuffle_f32x4(*a, *b, 0x88);
  *b = _mm512_shuffle_f32x4(*a, *b, 0xdd);
  *a = even;
}
LW_INLINE void v_transpose(vf rows[LW_LANES]) {
  LW_UNROLL
  for (int i = 0; i < LW_LANES; i += 4) transpose_quads(rows + i);
  LW_UNROLL
  for (int i = 0; i < 4; i++) {
    deal_quads(rows + i, rows + i + 4);
    deal_quads(rows + i + 8, rows + i + 12);
    deal_quads(rows + i, rows + i + 8);
    deal_quads(rows + i + 4, rows + i + 12);
  }
}

// ---- Memory ------------------------------------------------------------------------------------

#define LW_HAS_MASKED_MOVES 1
LW_INLINE vf v_load_masked(const float* from, vm mask) { return _mm512_maskz_loadu_ps(mask, from); }
LW_INLINE void v_store_masked(float* to, vm mask, vf x) { _mm512_mask_storeu_ps(to, mask, x); }

#define v_load_partial v_load_partial
LW_INLINE vf v_load_partial(const float* from, size_t n) {
  return v_load_masked(from, (vm)first_bits(n));
}
#define v_store_partial v_store_partial
LW_INLINE void v_store_partial(float* to, vf x, size_t n) {
  v_store_masked(to, (vm)first_bits(n), x);
}
#define v_stage_bytes v_stage_bytes
LW_INLINE void v_stage_bytes(void* padded_to, const void* from, size_t n) {
  _mm256_storeu_si256(padded_to, _mm256_maskz_loadu_epi8((__mmask32)first_bits(n), from));
}
#define v_unstage_bytes v_unstage_bytes
LW_INLINE void v_unstage_bytes(void* to, const void* padded_from, size_t n) {
  _mm256_mask_storeu_epi8(to, (__mmask32)first_bits(n), _mm256_loadu_si256(padded_from));
}

// ---- Narrow types ------------------------------------------------------------------------------

LW_INLINE vi vi_load_u16(const uint16_t* from) {
  return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void*)from));
}
LW_INLINE void vi_store_s16(uint16_t* to, vi x) {
  _mm256_storeu_si256((void*)to, _mm512_cvtepi32_epi16(x));
}
LW_INLINE vf v_load_f16(const uint16_t* from) {
  vf x = _mm512_cvtph_ps(_mm256_loadu_si256((const void*)from));
  LW_HIDE_ORIGIN(x);
  return x;
}
LW_INLINE void v_store_f16(uint16_t* to, vf x) {
  _mm256_storeu_si256((void*)to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

#ifdef __AVX512BF16__
#define v_load_bf16 v_load_bf16
LW_INLINE vf v_load_bf16(const uint16_t* from) {
  const vi lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const vi words = _mm512_castsi256_si512(_mm256_loadu_si256((const void*)from));
  return v_from_bits(_mm512_maskz_permutexvar_epi16(0xaaaaaaaa, vi_shift_left(lanes, 16), words));
}

LW_INLINE vm is_subnormal(vf x) { return _mm512_fpclass_ps_mask(x, 0x20); }

// The instruction flushes subnormals. With the lowest exponent bit set they round in the same
// place.
LW_SHARED void store_any_bf16(uint16_t* to, vf x) {
  const __m256i raised = (__m256i)_mm512_cvtneps_pbh(v_or(x, v_splat(0x1p-126f)));
  _mm256_storeu_si256((void*)to,
                      _mm256_mask_sub_epi16((__m256i)_mm512_cvtneps_pbh(x), is_subnormal(x), raised,
                                            _mm256_set1_epi16(1 << 7)));
}
#define v_store_bf16 v_store_bf16
LW_INLINE void v_store_bf16(uint16_t* to, vf x) {
  if (LW_UNLIKELY(is_subnormal(x))) {
    store_any_bf16(to, x);
  } else {
    _mm256_storeu_si256((void*)to, (__m256i)_mm512_cvtneps_pbh(x));
  }
}
#define v_store2_bf16 v_store2_bf16
LW_INLINE void v_store2_bf16(uint16_t* first, uint16_t* second, vf a, vf b) {
  if (LW_LIKELY(_kortestz_mask16_u8(is_subnormal(a), is_subnormal(b)))) {
    const vi words = (vi)_mm512_cvtne2ps_pbh(b, a);
    _mm256_storeu_si256((void*)first, _mm512_castsi512_si256(words));
    _mm256_storeu_si256((void*)second, _mm512_extracti64x4_epi64(words, 1));
  } else {
    store_any_bf16(first, a);
    store_any_bf16(second, b);
  }
}
#endif

LW_INLINE vf v_load_s8(const int8_t* from) {
  return v_from_int(_mm512_cvtepi8_epi32(_mm_loadu_si128((const void*)from)));
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  return v_from_int(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void*)from)));
}
LW_INLINE void v_store_s8(int8_t* to, vi x) {
  _mm_storeu_si128((void*)to, _mm512_cvtsepi32_epi8(x));
}
LW_INLINE void v_store_u8(uint8_t* to, vi x) {
  _mm_storeu_si128((void*)to, _mm512_cvtusepi32_epi8(vi_max(x, vi_splat(0))));
}
LW_INLINE vi order_packed(vi bytes) {
  const vi order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return _mm512_permutexvar_epi32(order, bytes);
}

#ifdef __AVX512VBMI__
LW_INLINE vi lookup_vector(const vi table[4], vi x) {
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(x),
                                _mm512_permutex2var_epi8(table[0], x, table[1]),
                                _mm512_permutex2var_epi8(table[2], x, table[3]));
}
#else
// The table's pair of bytes that holds the entry for each word's high byte.
LW_INLINE vi lookup_pairs(const vi table[4], vi x) {
  const vi pair = _mm512_srli_epi16(x, 9);
  return _mm512_mask_blend_epi16(_mm512_movepi16_mask(x),
                                 _mm512_permutex2var_epi16(table[0], pair, table[1]),
                                 _mm512_permutex2var_epi16(table[2], pair, table[3]));
}
LW_INLINE vi lookup_vector(const vi table[4], vi x) {
  // Each byte then takes the half of its pair that its lowest bit names.
  const vi words = _mm512_set4_epi32(0x0e0e0c0c, 0x0a0a0808, 0x06060404, 0x02020000);
  const vi half = _mm512_or_si512(words, _mm512_and_si512(x, _mm512_set1_epi8(1)));
  const vi even = _mm512_shuffle_epi8(lookup_pairs(table, _mm512_slli_epi16(x, 8)), half);
  return _mm512_mask_shuffle_epi8(even, 0xaaaaaaaaaaaaaaaa, lookup_pairs(table, x), half);
}
#endif

#define v_lookup_bytes v_lookup_bytes
LW_INLINE void v_lookup_bytes(uint8_t* y, const uint8_t* x, size_t n, const uint8_t table[256]) {
  const vi parts[4] = {_mm512_loadu_si512(table), _mm512_loadu_si512(table + 64),
                       _mm512_loadu_si512(table + 128), _mm512_loadu_si512(table + 192)};
  for (; n >= sizeof(vi); n -= sizeof(vi), x += sizeof(vi), y += sizeof(vi)) {
    _mm512_storeu_si512(y, lookup_vector(parts, _mm512_loadu_si512(x)));
  }
  if (n == 0) return;
  const __mmask64 tail = first_bits(n);
  _mm512_mask_storeu_epi8(y, tail, lookup_vector(parts, _mm512_maskz_loadu_epi8(tail, x)));
}

#include "simd/defaults.h"

#endif
