// NEON: four lanes. This is what AArch64 and ARMv7 share.
#ifndef LW_SIMD_NEON_H
#define LW_SIMD_NEON_H

#include <arm_neon.h>

typedef float32x4_t vf;
typedef int32x4_t vi;
typedef uint32x4_t vm;

#if defined(__aarch64__) || defined(_M_ARM64)
#define LW_AARCH64 1
#else
#define LW_AARCH64 0
#endif

#define LW_LANES 4
#define LW_REGISTERS (LW_AARCH64 ? 32 : 16)
#if LW_AARCH64 || defined(__ARM_FEATURE_FMA)
#define LW_HAS_FMA 1
#else
#define LW_HAS_FMA 0
#endif
#define LW_HAS_F16 LW_HAS_FMA  // VFPv4 brought both
#define LW_HAS_STREAM 0        // Arm cores detect streaming writes themselves

#include "simd/simd.h"

LW_INLINE vf v_splat(float value) { return vdupq_n_f32(value); }
LW_INLINE vf v_add(vf a, vf b) { return vaddq_f32(a, b); }
LW_INLINE vf v_sub(vf a, vf b) { return vsubq_f32(a, b); }
LW_INLINE vf v_mul(vf a, vf b) { return vmulq_f32(a, b); }

#if LW_HAS_FMA
LW_INLINE vf v_fma(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
LW_INLINE vf v_fnma(vf a, vf b, vf c) { return vfmsq_f32(c, a, b); }

// The instruction gives 8 bits, and a Newton step nearly doubles them. The step makes NaN of the
// estimates for zero and infinity.
#define LW_RSQRT_BITS 15
LW_INLINE vf v_rsqrt_estimate(vf x) {
  const vf y = vrsqrteq_f32(x);
  const vf refined = v_mul(y, vrsqrtsq_f32(v_mul(x, y), y));
  return v_select(v_equal(refined, refined), refined, y);
}
#endif

#define v_min v_min
LW_INLINE vf v_min(vf a, vf b) { return vminq_f32(a, b); }
#define v_max v_max
LW_INLINE vf v_max(vf a, vf b) { return vmaxq_f32(a, b); }
LW_INLINE vf v_at_most(vf x, vf limit) { return v_min(x, limit); }
LW_INLINE vf v_at_least(vf x, vf limit) { return v_max(x, limit); }

LW_INLINE vi v_bits(vf x) { return vreinterpretq_s32_f32(x); }
LW_INLINE vf v_from_bits(vi x) { return vreinterpretq_f32_s32(x); }
LW_INLINE vf v_from_int(vi x) { return vcvtq_f32_s32(x); }

LW_INLINE vf v_and(vf a, vf b) { return v_from_bits(vandq_s32(v_bits(a), v_bits(b))); }
LW_INLINE vf v_or(vf a, vf b) { return v_from_bits(vorrq_s32(v_bits(a), v_bits(b))); }
LW_INLINE vf v_xor(vf a, vf b) { return v_from_bits(veorq_s32(v_bits(a), v_bits(b))); }
#define v_abs v_abs
LW_INLINE vf v_abs(vf x) { return vabsq_f32(x); }
#define v_neg v_neg
LW_INLINE vf v_neg(vf x) { return vnegq_f32(x); }
#define v_copysign v_copysign
LW_INLINE vf v_copysign(vf magnitude, vf sign) {
  return vbslq_f32(vdupq_n_u32(0x80000000U), sign, magnitude);
}

LW_INLINE vm v_less(vf a, vf b) {
  vm mask;
  LW_NEON_COMPARE(lt, mask, a, b);
  return mask;
}
LW_INLINE vm v_less_equal(vf a, vf b) {
  vm mask;
  LW_NEON_COMPARE(le, mask, a, b);
  return mask;
}
LW_INLINE vm v_equal(vf a, vf b) { return vceqq_f32(a, b); }
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) {
  return vbslq_f32(mask, if_true, if_false);
}
LW_INLINE vm vm_and(vm a, vm b) { return vandq_u32(a, b); }
LW_INLINE vm vm_or(vm a, vm b) { return vorrq_u32(a, b); }
LW_INLINE bool vm_all(vm mask) {
  return vget_lane_s64(vreinterpret_s64_u16(vmovn_u32(mask)), 0) == -1;
}
#define v_keep v_keep
LW_INLINE vf v_keep(vm mask, vf x) { return v_and(x, vreinterpretq_f32_u32(mask)); }
#define v_drop v_drop
LW_INLINE vf v_drop(vm mask, vf x) {
  return v_from_bits(vbicq_s32(v_bits(x), vreinterpretq_s32_u32(mask)));
}

// Signed intrinsics may be defined as C's operators, which do not promise to wrap.
LW_INLINE uint32x4_t as_unsigned(vi x) { return vreinterpretq_u32_s32(x); }
LW_INLINE vi as_signed(uint32x4_t x) { return vreinterpretq_s32_u32(x); }

LW_INLINE vi vi_splat(int32_t value) { return vdupq_n_s32(value); }
LW_INLINE vi vi_add(vi a, vi b) { return as_signed(vaddq_u32(as_unsigned(a), as_unsigned(b))); }
LW_INLINE vi vi_sub(vi a, vi b) { return as_signed(vsubq_u32(as_unsigned(a), as_unsigned(b))); }
LW_INLINE vi vi_mul(vi a, vi b) { return as_signed(vmulq_u32(as_unsigned(a), as_unsigned(b))); }
LW_INLINE vi vi_shift_left(vi x, int count) { return vshlq_s32(x, vi_splat(count)); }
LW_INLINE vi vi_shift_right(vi x, int count) { return vshlq_s32(x, vi_splat(-count)); }
LW_INLINE vm vi_less(vi a, vi b) { return vcltq_s32(a, b); }
#define vi_min vi_min
LW_INLINE vi vi_min(vi a, vi b) { return vminq_s32(a, b); }
#define vi_max vi_max
LW_INLINE vi vi_max(vi a, vi b) { return vmaxq_s32(a, b); }

// ---- Lanes -------------------------------------------------------------------------------------

// Byte i of the result is byte index[i] of x, or zero where the index is above 15.
LW_INLINE uint8x16_t shuffle_bytes(uint8x16_t x, uint8x16_t index);

#define v_permute v_permute
LW_INLINE vf v_permute(vf x, vi lanes) {
  const vi bytes = vmlaq_s32(vi_splat(0x03020100), lanes, vi_splat(0x04040404));
  return vreinterpretq_f32_u8(shuffle_bytes(vreinterpretq_u8_f32(x), vreinterpretq_u8_s32(bytes)));
}

LW_INLINE float v_sum(vf x) {
  const float32x2_t pair = vadd_f32(vget_low_f32(x), vget_high_f32(x));
  return vget_lane_f32(vpadd_f32(pair, pair), 0);
}

LW_INLINE void v_transpose(vf rows[LW_LANES]) {
  const float32x4x2_t even = vzipq_f32(rows[0], rows[2]);
  const float32x4x2_t odd = vzipq_f32(rows[1], rows[3]);
  LW_UNROLL
  for (int i = 0; i < 2; i++) {
    const float32x4x2_t columns = vzipq_f32(even.val[i], odd.val[i]);
    rows[2 * i] = columns.val[0];
    rows[2 * i + 1] = columns.val[1];
  }
}

// ---- Memory ------------------------------------------------------------------------------------

LW_INLINE vf v_load(const float* from) { return vld1q_f32(from); }
LW_INLINE void v_store(float* to, vf x) { vst1q_f32(to, x); }

#define v_load_partial v_load_partial
LW_INLINE vf v_load_partial(const float* from, size_t n) {
  if (n == 4) return v_load(from);
  if (n == 1) return vld1q_lane_f32(from, v_splat(0), 0);
  const vf pair = vcombine_f32(vld1_f32(from), vdup_n_f32(0));
  return n == 2 ? pair : vld1q_lane_f32(from + 2, pair, 2);
}
#define v_store_partial v_store_partial
LW_INLINE void v_store_partial(float* to, vf x, size_t n) {
  if (n == 4) {
    v_store(to, x);
  } else if (n == 1) {
    vst1q_lane_f32(to, x, 0);
  } else {
    vst1_f32(to, vget_low_f32(x));
    if (n == 3) vst1q_lane_f32(to + 2, x, 2);
  }
}

#define LW_HAS_INTERLEAVE 1
LW_INLINE void v_load_interleaved(const float* from, size_t fields, vf x[4]) {
  LW_UNROLL
  for (size_t k = 0; k < fields; k++) {
    x[k] = fields == 2   ? vld2q_f32(from).val[k]
           : fields == 3 ? vld3q_f32(from).val[k]
                         : vld4q_f32(from).val[k];
  }
}
LW_INLINE void v_store_interleaved(float* to, size_t fields, const vf x[4]) {
  if (fields == 2) {
    const float32x4x2_t records = {{x[0], x[1]}};
    vst2q_f32(to, records);
  } else if (fields == 3) {
    const float32x4x3_t records = {{x[0], x[1], x[2]}};
    vst3q_f32(to, records);
  } else {
    const float32x4x4_t records = {{x[0], x[1], x[2], x[3]}};
    vst4q_f32(to, records);
  }
}

// ---- Narrow types ------------------------------------------------------------------------------

LW_INLINE vi vi_load_u16(const uint16_t* from) { return as_signed(vmovl_u16(vld1_u16(from))); }
LW_INLINE void vi_store_s16(uint16_t* to, vi x) { vst1_u16(to, vmovn_u32(as_unsigned(x))); }

#if LW_HAS_F16
LW_INLINE vf v_load_f16(const uint16_t* from) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}
LW_INLINE void v_store_f16(uint16_t* to, vf x) {
  vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(x)));
}
#endif

#define v_load_bf16 v_load_bf16
LW_INLINE vf v_load_bf16(const uint16_t* from) {
  return vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(from), 16));
}
#define v_store_bf16 v_store_bf16
LW_INLINE void v_store_bf16(uint16_t* to, vf x) {
  const uint32x4_t bits = vbslq_u32(v_equal(x, x), as_unsigned(v_bits(x)), vdupq_n_u32(0x7fc00000));
  const uint32x4_t odd = vtstq_u32(bits, vdupq_n_u32(0x10000));  // as -1
  vst1_u16(to, vaddhn_u32(bits, vsubq_u32(vdupq_n_u32(0x7fff), odd)));
}

// Through memcpy, since ARMv7's lane loads and stores may demand alignment.
LW_INLINE uint8x8_t load_four_bytes(const void* from) {
  uint32_t word;
  memcpy(&word, from, sizeof word);
  return vreinterpret_u8_u32(vdup_n_u32(word));
}
LW_INLINE void store_four_bytes(void* to, uint8x8_t bytes) {
  const uint32_t word = vget_lane_u32(vreinterpret_u32_u8(bytes), 0);
  memcpy(to, &word, sizeof word);
}

LW_INLINE int16x8_t pack_words(vi a, vi b) { return vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)); }
LW_INLINE void v_store_s8(int8_t* to, vi x) {
  store_four_bytes(to, vreinterpret_u8_s8(vqmovn_s16(pack_words(x, x))));
}
LW_INLINE void v_store_u8(uint8_t* to, vi x) {
  store_four_bytes(to, vqmovun_s16(pack_words(x, x)));
}
#define v_store4_s8 v_store4_s8
LW_INLINE void v_store4_s8(int8_t* to, const vi x[4]) {
  vst1q_s8(to, vcombine_s8(vqmovn_s16(pack_words(x[0], x[1])), vqmovn_s16(pack_words(x[2], x[3]))));
}
#define v_store4_u8 v_store4_u8
LW_INLINE void v_store4_u8(uint8_t* to, const vi x[4]) {
  vst1q_u8(to,
           vcombine_u8(vqmovun_s16(pack_words(x[0], x[1])), vqmovun_s16(pack_words(x[2], x[3]))));
}

#if LW_AARCH64
#include "simd/neon_aarch64.h"
#else
#include "simd/neon_armv7.h"
#endif

#include "simd/defaults.h"

#endif
