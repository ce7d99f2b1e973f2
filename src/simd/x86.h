// What SSE2, AVX and AVX-512 spell alike. The including header defines MM(name), which adds its
// intrinsics' prefix, and MM_SI(name), which adds the suffix of its integer vector too.
#ifndef LW_SIMD_X86_H
#define LW_SIMD_X86_H

#include "simd/simd.h"

LW_INLINE vf v_splat(float value) { return MM(set1_ps)(value); }
LW_INLINE vf v_add(vf a, vf b) { return MM(add_ps)(a, b); }
LW_INLINE vf v_sub(vf a, vf b) { return MM(sub_ps)(a, b); }
LW_INLINE vf v_mul(vf a, vf b) { return MM(mul_ps)(a, b); }
LW_INLINE vf v_div(vf a, vf b) { return MM(div_ps)(a, b); }
LW_INLINE vf v_sqrt(vf x) { return MM(sqrt_ps)(x); }
#if LW_HAS_FMA
LW_INLINE vf v_fma(vf a, vf b, vf c) { return MM(fmadd_ps)(a, b, c); }
LW_INLINE vf v_fnma(vf a, vf b, vf c) { return MM(fnmadd_ps)(a, b, c); }
#endif

// minps and maxps return their second operand for a tie or a NaN.
LW_INLINE vf v_at_most(vf x, vf limit) { return MM(min_ps)(limit, x); }
LW_INLINE vf v_at_least(vf x, vf limit) { return MM(max_ps)(limit, x); }
#define v_min v_min
LW_INLINE vf v_min(vf a, vf b) { return v_or(MM(min_ps)(a, b), MM(min_ps)(b, a)); }

LW_INLINE vf v_and(vf a, vf b) { return MM(and_ps)(a, b); }
LW_INLINE vf v_or(vf a, vf b) { return MM(or_ps)(a, b); }
LW_INLINE vf v_xor(vf a, vf b) { return MM(xor_ps)(a, b); }

LW_INLINE vi vi_splat(int32_t value) { return MM(set1_epi32)(value); }
LW_INLINE vi v_bits(vf x) { return MM_SI(castps)(x); }
LW_INLINE vi v_to_int(vf x) { return MM(cvtps_epi32)(x); }
LW_INLINE vf v_from_int(vi x) { return MM(cvtepi32_ps)(x); }

LW_INLINE vf v_load(const float* from) { return MM(loadu_ps)(from); }
LW_INLINE void v_store(float* to, vf x) { MM(storeu_ps)(to, x); }
LW_INLINE void v_stream(float* to, vf x) { MM(stream_ps)(to, x); }
LW_INLINE void v_stream_fence(void) { _mm_sfence(); }

// Transposes the 4 x 4 blocks that four rows have in each 128-bit part.
LW_INLINE void transpose_quads(vf rows[4]) {
  const vf low01 = MM(unpacklo_ps)(rows[0], rows[1]);
  const vf low23 = MM(unpacklo_ps)(rows[2], rows[3]);
  const vf high01 = MM(unpackhi_ps)(rows[0], rows[1]);
  const vf high23 = MM(unpackhi_ps)(rows[2], rows[3]);
  rows[0] = MM(shuffle_ps)(low01, low23, 0x44);
  rows[1] = MM(shuffle_ps)(low01, low23, 0xee);
  rows[2] = MM(shuffle_ps)(high01, high23, 0x44);
  rows[3] = MM(shuffle_ps)(high01, high23, 0xee);
}

LW_INLINE float sum_quad(__m128 x) {
  const __m128 pair = _mm_add_ps(x, _mm_movehl_ps(x, x));
  return _mm_cvtss_f32(_mm_add_ss(pair, _mm_shuffle_ps(pair, pair, 1)));
}

// AVX alone has no integer arithmetic at full width.
#if LW_LANES != 8 || defined(__AVX2__)
LW_INLINE vi vi_add(vi a, vi b) { return MM(add_epi32)(a, b); }
LW_INLINE vi vi_sub(vi a, vi b) { return MM(sub_epi32)(a, b); }
LW_INLINE vi vi_shift_left(vi x, int count) { return MM(slli_epi32)(x, count); }
LW_INLINE vi vi_shift_right(vi x, int count) { return MM(srai_epi32)(x, count); }

// Packing works within 128-bit parts; this puts its groups of four bytes back in order.
LW_INLINE vi order_packed(vi bytes);

#define v_store4_s8 v_store4_s8
LW_INLINE void v_store4_s8(int8_t* to, const vi x[4]) {
  const vi bytes = MM(packs_epi16)(MM(packs_epi32)(x[0], x[1]), MM(packs_epi32)(x[2], x[3]));
  MM_SI(storeu)((void*)to, order_packed(bytes));
}
#define v_store4_u8 v_store4_u8
LW_INLINE void v_store4_u8(uint8_t* to, const vi x[4]) {
  const vi bytes = MM(packus_epi16)(MM(packs_epi32)(x[0], x[1]), MM(packs_epi32)(x[2], x[3]));
  MM_SI(storeu)((void*)to, order_packed(bytes));
}
#endif

#if LW_LANES >= 8 && defined(__AVX2__)
LW_INLINE vi vi_mul(vi a, vi b) { return MM(mullo_epi32)(a, b); }
#define vi_min vi_min
LW_INLINE vi vi_min(vi a, vi b) { return MM(min_epi32)(a, b); }
#define vi_max vi_max
LW_INLINE vi vi_max(vi a, vi b) { return MM(max_epi32)(a, b); }
#endif

// Before AVX-512, a mask is a vector with all or no bits set in each lane.
#if LW_LANES < 16
LW_INLINE vm vm_and(vm a, vm b) { return v_and(a, b); }
LW_INLINE vm vm_or(vm a, vm b) { return v_or(a, b); }
LW_INLINE bool vm_all(vm mask) { return MM(movemask_ps)(mask) == (1 << LW_LANES) - 1; }
#define v_keep v_keep
LW_INLINE vf v_keep(vm mask, vf x) { return v_and(mask, x); }
#define v_drop v_drop
LW_INLINE vf v_drop(vm mask, vf x) { return MM(andnot_ps)(mask, x); }

// Tails move in pieces: AVX's masked stores take dozens of cycles on AMD. 1 <= n <= 4.
LW_INLINE __m128 load_partial_quad(const float* from, size_t n) {
  if (n == 4) return _mm_loadu_ps(from);
  if (n == 1) return _mm_castsi128_ps(_mm_loadu_si32(from));
  const __m128 pair = _mm_castsi128_ps(_mm_loadu_si64(from));
  return n == 2 ? pair : _mm_movelh_ps(pair, _mm_castsi128_ps(_mm_loadu_si32(from + 2)));
}
LW_INLINE void store_partial_quad(float* to, __m128 x, size_t n) {
  if (n == 4) {
    _mm_storeu_ps(to, x);
  } else if (n == 1) {
    _mm_storeu_si32(to, _mm_castps_si128(x));
  } else {
    _mm_storeu_si64(to, _mm_castps_si128(x));
    if (n == 3) _mm_storeu_si32(to + 2, _mm_castps_si128(_mm_movehl_ps(x, x)));
  }
}
#endif

#endif
