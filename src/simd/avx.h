// AVX without FMA or F16C. Integer arithmetic takes the two halves in turn.
#ifndef LW_SIMD_AVX_H
#define LW_SIMD_AVX_H

#define LW_HAS_FMA 0
#define LW_HAS_F16 0

#include "simd/x86_256.h"

#define BY_HALVES(op, a, b) \
  _mm256_setr_m128i(op(low_half(a), low_half(b)), op(high_half(a), high_half(b)))

// Not blendvps: without AVX2, gcc 12 turns it into a branch per lane.
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) {
  return v_or(v_keep(mask, if_true), v_drop(mask, if_false));
}

LW_INLINE vi vi_add(vi a, vi b) { return BY_HALVES(_mm_add_epi32, a, b); }
LW_INLINE vi vi_sub(vi a, vi b) { return BY_HALVES(_mm_sub_epi32, a, b); }
LW_INLINE vi vi_mul(vi a, vi b) { return BY_HALVES(_mm_mullo_epi32, a, b); }
LW_INLINE vm vi_less(vi a, vi b) { return v_from_bits(BY_HALVES(_mm_cmplt_epi32, a, b)); }
LW_INLINE vi vi_shift_left(vi x, int count) {
  return _mm256_setr_m128i(_mm_slli_epi32(low_half(x), count), _mm_slli_epi32(high_half(x), count));
}
LW_INLINE vi vi_shift_right(vi x, int count) {
  return _mm256_setr_m128i(_mm_srai_epi32(low_half(x), count), _mm_srai_epi32(high_half(x), count));
}

LW_INLINE vi vi_load_u16(const uint16_t* from) {
  return _mm256_setr_m128i(_mm_cvtepu16_epi32(_mm_loadu_si64(from)),
                           _mm_cvtepu16_epi32(_mm_loadu_si64(from + 4)));
}
LW_INLINE vf v_load_s8(const int8_t* from) {
  return v_from_int(_mm256_setr_m128i(_mm_cvtepi8_epi32(_mm_loadu_si32(from)),
                                      _mm_cvtepi8_epi32(_mm_loadu_si32(from + 4))));
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  return v_from_int(_mm256_setr_m128i(_mm_cvtepu8_epi32(_mm_loadu_si32(from)),
                                      _mm_cvtepu8_epi32(_mm_loadu_si32(from + 4))));
}

#define v_permute v_permute
LW_INLINE vf v_permute(vf x, vi lanes) {
  return v_select(v_less(v_from_int(lanes), v_splat(4)),
                  _mm256_permutevar_ps(low_halves(x, x), lanes),
                  _mm256_permutevar_ps(high_halves(x, x), lanes));
}

#include "simd/defaults.h"

#endif
