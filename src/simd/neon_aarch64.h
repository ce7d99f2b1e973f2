// The part of neon.h that is AArch64's own.
#ifndef LW_SIMD_NEON_AARCH64_H
#define LW_SIMD_NEON_AARCH64_H

LW_INLINE vf v_div(vf a, vf b) { return vdivq_f32(a, b); }
LW_INLINE vf v_sqrt(vf x) { return vsqrtq_f32(x); }

LW_INLINE vi v_to_int(vf x) { return vcvtnq_s32_f32(x); }
#define v_round v_round
LW_INLINE vf v_round(vf x) { return vrndnq_f32(x); }
#define v_floor v_floor
LW_INLINE vf v_floor(vf x) { return vrndmq_f32(x); }
#define v_ceil v_ceil
LW_INLINE vf v_ceil(vf x) { return vrndpq_f32(x); }

// A quotient of two int32 never rounds to the next integer in double.
LW_INLINE int32x2_t divide_half(int32x2_t a, int32x2_t b) {
  const float64x2_t quotient = vdivq_f64(vcvtq_f64_s64(vmovl_s32(a)), vcvtq_f64_s64(vmovl_s32(b)));
  return vmovn_s64(vcvtq_s64_f64(quotient));
}
#define vi_div vi_div
LW_INLINE vi vi_div(vi a, vi b) {
  return vcombine_s32(divide_half(vget_low_s32(a), vget_low_s32(b)),
                      divide_half(vget_high_s32(a), vget_high_s32(b)));
}

LW_INLINE uint8x16_t shuffle_bytes(uint8x16_t x, uint8x16_t index) { return vqtbl1q_u8(x, index); }
LW_INLINE vf v_add_pairs(vf a, vf b) { return vpaddq_f32(a, b); }

// Each of four bytes at the top of a lane, where a fixed-point conversion reads it with its sign.
LW_INLINE uint8x16_t load_top_bytes(const void* from) {
  static const uint32_t kPlaces[4] = {0x00ffffff, 0x01ffffff, 0x02ffffff, 0x03ffffff};
  const uint8x8_t bytes = load_four_bytes(from);
  return shuffle_bytes(vcombine_u8(bytes, bytes), vreinterpretq_u8_u32(vld1q_u32(kPlaces)));
}
LW_INLINE vf v_load_s8(const int8_t* from) {
  return vcvtq_n_f32_s32(vreinterpretq_s32_u8(load_top_bytes(from)), 24);
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  return vcvtq_n_f32_u32(vreinterpretq_u32_u8(load_top_bytes(from)), 24);
}

// The table stays in 16 registers. A lookup in one quarter keeps the lanes that are beyond it.
#define v_lookup_bytes v_lookup_bytes
LW_INLINE void v_lookup_bytes(uint8_t* y, const uint8_t* x, size_t n, const uint8_t table[256]) {
  const uint8x16x4_t first = vld1q_u8_x4(table);
  const uint8x16x4_t second = vld1q_u8_x4(table + 64);
  const uint8x16x4_t third = vld1q_u8_x4(table + 128);
  const uint8x16x4_t fourth = vld1q_u8_x4(table + 192);
  size_t i = 0;
  for (; i + 16 <= n; i += 16) {
    const uint8x16_t index = vld1q_u8(x + i);
    uint8x16_t found = vqtbl4q_u8(first, index);
    found = vqtbx4q_u8(found, second, veorq_u8(index, vdupq_n_u8(64)));
    found = vqtbx4q_u8(found, third, veorq_u8(index, vdupq_n_u8(128)));
    vst1q_u8(y + i, vqtbx4q_u8(found, fourth, veorq_u8(index, vdupq_n_u8(192))));
  }
  for (; i < n; i++) y[i] = table[x[i]];
}

#endif
