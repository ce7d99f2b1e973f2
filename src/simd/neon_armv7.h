// The part of neon.h that is ARMv7's own. Its vector unit takes every subnormal for zero.
#ifndef LW_SIMD_NEON_ARMV7_H
#define LW_SIMD_NEON_ARMV7_H

// Only the scalar unit rounds these correctly. It works on the same registers, lane by lane.
#define EACH_LANE(result, F)                \
  result = vsetq_lane_f32(F(0), result, 0); \
  result = vsetq_lane_f32(F(1), result, 1); \
  result = vsetq_lane_f32(F(2), result, 2); \
  result = vsetq_lane_f32(F(3), result, 3)

LW_INLINE vf v_div(vf a, vf b) {
#define LANE_QUOTIENT(i) (vgetq_lane_f32(a, i) / vgetq_lane_f32(b, i))
  EACH_LANE(a, LANE_QUOTIENT);
  return a;
}
LW_INLINE vf v_sqrt(vf x) {
#define LANE_ROOT(i) sqrtf(vgetq_lane_f32(x, i))
  EACH_LANE(x, LANE_ROOT);
  return x;
}

// A quotient of 16 bits, corrected by its residual. That is NaN where an operand is infinite or b
// is zero, and the first quotient is then right already.
#define v_div_nearly v_div_nearly
LW_INLINE vf v_div_nearly(vf a, vf b) {
  const vf estimate = vrecpeq_f32(b);
  const vf inverse = v_mul(estimate, vrecpsq_f32(b, estimate));
  const vf rough = v_mul(a, inverse);
#if LW_HAS_FMA
  const vf refined = v_fma(v_fnma(rough, b, a), inverse, rough);
#else
  // Halves of 12 bits multiply exactly.
  const vf upper_half = v_from_bits(vi_splat(-(1 << 12)));
  const vf high = v_and(rough, upper_half);
  const vf b_high = v_and(b, upper_half);
  const vf residual = v_fnma(high, v_sub(b, b_high), v_fnma(high, b_high, a));
  const vf refined = v_fma(residual, inverse, high);
#endif
  return v_select(v_equal(refined, refined), refined, rough);
}

// The conversion instruction only truncates. This rounds by adding, and reads the integer's bits.
LW_INLINE vi v_to_int(vf x) {
  const vf shifter = v_splat(0x1.8p23f);
  return vqsubq_s32(v_bits(v_add(x, shifter)), v_bits(shifter));
}

LW_INLINE uint8x16_t shuffle_bytes(uint8x16_t x, uint8x16_t index) {
  const uint8x8x2_t halves = {{vget_low_u8(x), vget_high_u8(x)}};
  return vcombine_u8(vtbl2_u8(halves, vget_low_u8(index)), vtbl2_u8(halves, vget_high_u8(index)));
}
LW_INLINE vf v_add_pairs(vf a, vf b) {
  return vcombine_f32(vpadd_f32(vget_low_f32(a), vget_high_f32(a)),
                      vpadd_f32(vget_low_f32(b), vget_high_f32(b)));
}

LW_INLINE vf v_load_s8(const int8_t* from) {
  return v_from_int(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u8(load_four_bytes(from))))));
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(load_four_bytes(from)))));
}

#endif
