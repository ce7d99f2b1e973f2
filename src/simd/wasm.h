// WebAssembly SIMD128: four lanes, with the same bits from every engine, NaN payloads aside.
#ifndef LW_SIMD_WASM_H
#define LW_SIMD_WASM_H

#include <wasm_simd128.h>

typedef v128_t vf;
typedef v128_t vi;
typedef v128_t vm;

#define LW_LANES 4
#define LW_REGISTERS 16  // what an engine has on x86
#define LW_HAS_FMA 0
#define LW_HAS_F16 0
#define LW_HAS_STREAM 0

#include "simd/simd.h"

LW_INLINE vf v_splat(float value) { return wasm_f32x4_splat(value); }
LW_INLINE vf v_add(vf a, vf b) { return wasm_f32x4_add(a, b); }
LW_INLINE vf v_sub(vf a, vf b) { return wasm_f32x4_sub(a, b); }
LW_INLINE vf v_mul(vf a, vf b) { return wasm_f32x4_mul(a, b); }
LW_INLINE vf v_div(vf a, vf b) { return wasm_f32x4_div(a, b); }
LW_INLINE vf v_sqrt(vf x) { return wasm_f32x4_sqrt(x); }

// pmin and pmax return their first operand for a tie or a NaN. Each is one instruction on x86,
// where min and max take about eight.
LW_INLINE vf v_at_most(vf x, vf limit) { return wasm_f32x4_pmin(x, limit); }
LW_INLINE vf v_at_least(vf x, vf limit) { return wasm_f32x4_pmax(x, limit); }
#define v_min v_min
LW_INLINE vf v_min(vf a, vf b) { return v_or(wasm_f32x4_pmin(a, b), wasm_f32x4_pmin(b, a)); }

#define v_round v_round
LW_INLINE vf v_round(vf x) { return wasm_f32x4_nearest(x); }
#define v_floor v_floor
LW_INLINE vf v_floor(vf x) { return wasm_f32x4_floor(x); }
#define v_ceil v_ceil
LW_INLINE vf v_ceil(vf x) { return wasm_f32x4_ceil(x); }

LW_INLINE vf v_and(vf a, vf b) { return wasm_v128_and(a, b); }
LW_INLINE vf v_or(vf a, vf b) { return wasm_v128_or(a, b); }
LW_INLINE vf v_xor(vf a, vf b) { return wasm_v128_xor(a, b); }

LW_INLINE vm v_less(vf a, vf b) { return wasm_f32x4_lt(a, b); }
LW_INLINE vm v_less_equal(vf a, vf b) { return wasm_f32x4_le(a, b); }
LW_INLINE vm v_equal(vf a, vf b) { return wasm_f32x4_eq(a, b); }
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) {
  return wasm_v128_bitselect(if_true, if_false, mask);
}
LW_INLINE vm vm_and(vm a, vm b) { return v_and(a, b); }
LW_INLINE vm vm_or(vm a, vm b) { return v_or(a, b); }
LW_INLINE bool vm_all(vm mask) { return wasm_i32x4_all_true(mask); }
#define v_keep v_keep
LW_INLINE vf v_keep(vm mask, vf x) { return v_and(x, mask); }
#define v_drop v_drop
LW_INLINE vf v_drop(vm mask, vf x) { return wasm_v128_andnot(x, mask); }

LW_INLINE vi v_bits(vf x) { return x; }
LW_INLINE vf v_from_bits(vi x) { return x; }
LW_INLINE vf v_from_int(vi x) { return wasm_f32x4_convert_i32x4(x); }
// The conversion instruction only truncates, and is slow on x86. This rounds by adding.
LW_INLINE vi v_to_int(vf x) {
  const vf shifter = v_splat(0x1.8p23f);
  return vi_sub(wasm_i32x4_max(v_add(x, shifter), vi_splat(0)), shifter);
}

LW_INLINE vi vi_splat(int32_t value) { return wasm_i32x4_splat(value); }
LW_INLINE vi vi_add(vi a, vi b) { return wasm_i32x4_add(a, b); }
LW_INLINE vi vi_sub(vi a, vi b) { return wasm_i32x4_sub(a, b); }
LW_INLINE vi vi_mul(vi a, vi b) { return wasm_i32x4_mul(a, b); }
LW_INLINE vi vi_shift_left(vi x, int count) { return wasm_i32x4_shl(x, count); }
LW_INLINE vi vi_shift_right(vi x, int count) { return wasm_i32x4_shr(x, count); }
LW_INLINE vm vi_less(vi a, vi b) { return wasm_i32x4_lt(a, b); }
#define vi_min vi_min
LW_INLINE vi vi_min(vi a, vi b) { return wasm_i32x4_min(a, b); }
#define vi_max vi_max
LW_INLINE vi vi_max(vi a, vi b) { return wasm_i32x4_max(a, b); }

// ---- Lanes -------------------------------------------------------------------------------------

LW_INLINE v128_t low_halves(v128_t a, v128_t b) { return wasm_i64x2_shuffle(a, b, 0, 2); }
LW_INLINE v128_t high_halves(v128_t a, v128_t b) { return wasm_i64x2_shuffle(a, b, 1, 3); }
LW_INLINE v128_t even_lanes(v128_t a, v128_t b) { return wasm_i32x4_shuffle(a, b, 0, 2, 4, 6); }
LW_INLINE v128_t odd_lanes(v128_t a, v128_t b) { return wasm_i32x4_shuffle(a, b, 1, 3, 5, 7); }

// A quotient of two int32 never rounds to the next integer in double. The addition leaves it in the
// even lanes.
LW_INLINE v128_t divide_low_half(vi a, vi b) {
  const v128_t quotient =
      wasm_f64x2_div(wasm_f64x2_convert_low_i32x4(a), wasm_f64x2_convert_low_i32x4(b));
  return wasm_f64x2_add(wasm_f64x2_trunc(quotient), wasm_f64x2_splat(0x1.8p52));
}
#define vi_div vi_div
LW_INLINE vi vi_div(vi a, vi b) {
  return even_lanes(divide_low_half(a, b), divide_low_half(high_halves(a, a), high_halves(b, b)));
}

#define v_permute v_permute
LW_INLINE vf v_permute(vf x, vi lanes) {
  return wasm_i8x16_swizzle(x, vi_add(vi_mul(lanes, vi_splat(0x04040404)), vi_splat(0x03020100)));
}

LW_INLINE float v_sum(vf x) {
  const vf pair = v_add(x, high_halves(x, x));
  return wasm_f32x4_extract_lane(pair, 0) + wasm_f32x4_extract_lane(pair, 1);
}
LW_INLINE vf v_add_pairs(vf a, vf b) { return v_add(even_lanes(a, b), odd_lanes(a, b)); }

LW_INLINE void v_transpose(vf rows[LW_LANES]) {
  const vf low01 = wasm_i32x4_shuffle(rows[0], rows[1], 0, 4, 1, 5);
  const vf low23 = wasm_i32x4_shuffle(rows[2], rows[3], 0, 4, 1, 5);
  const vf high01 = wasm_i32x4_shuffle(rows[0], rows[1], 2, 6, 3, 7);
  const vf high23 = wasm_i32x4_shuffle(rows[2], rows[3], 2, 6, 3, 7);
  rows[0] = low_halves(low01, low23);
  rows[1] = high_halves(low01, low23);
  rows[2] = low_halves(high01, high23);
  rows[3] = high_halves(high01, high23);
}

// ---- Memory ------------------------------------------------------------------------------------

LW_INLINE vf v_load(const float* from) { return wasm_v128_load(from); }
LW_INLINE void v_store(float* to, vf x) { wasm_v128_store(to, x); }

// Where only the low lanes of a load are used, clang 14 makes it a splatting load, which it then
// moves past stores to the same address. It cannot see through this shuffle; engines drop it.
LW_INLINE vf using_all_lanes(vf x) { return wasm_i32x4_shuffle(x, x, 0, 1, 2, 3); }

#define v_load_partial v_load_partial
LW_INLINE vf v_load_partial(const float* from, size_t n) {
  if (n == 4) return v_load(from);
  if (n == 1) return using_all_lanes(wasm_v128_load32_zero(from));
  const vf pair = using_all_lanes(wasm_v128_load64_zero(from));
  return n == 2 ? pair : wasm_v128_load32_lane(from + 2, pair, 2);
}
#define v_store_partial v_store_partial
LW_INLINE void v_store_partial(float* to, vf x, size_t n) {
  if (n == 4) {
    v_store(to, x);
  } else if (n == 1) {
    wasm_v128_store32_lane(to, x, 0);
  } else {
    wasm_v128_store64_lane(to, x, 0);
    if (n == 3) wasm_v128_store32_lane(to + 2, x, 2);
  }
}

// ---- Narrow types ------------------------------------------------------------------------------

LW_INLINE v128_t pack_words(vi a, vi b) { return wasm_i16x8_narrow_i32x4(a, b); }

LW_INLINE vi vi_load_u16(const uint16_t* from) { return wasm_u32x4_load16x4(from); }
LW_INLINE void vi_store_s16(uint16_t* to, vi x) { wasm_v128_store64_lane(to, pack_words(x, x), 0); }

LW_INLINE vf v_load_s8(const int8_t* from) {
  const v128_t words = wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(from));
  return v_from_int(wasm_i32x4_extend_low_i16x8(words));
}
LW_INLINE vf v_load_u8(const uint8_t* from) {
  const v128_t words = wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from));
  return v_from_int(wasm_u32x4_extend_low_u16x8(words));
}
LW_INLINE void v_store_s8(int8_t* to, vi x) {
  wasm_v128_store32_lane(to, wasm_i8x16_narrow_i16x8(pack_words(x, x), x), 0);
}
LW_INLINE void v_store_u8(uint8_t* to, vi x) {
  wasm_v128_store32_lane(to, wasm_u8x16_narrow_i16x8(pack_words(x, x), x), 0);
}
#define v_store4_s8 v_store4_s8
LW_INLINE void v_store4_s8(int8_t* to, const vi x[4]) {
  wasm_v128_store(to, wasm_i8x16_narrow_i16x8(pack_words(x[0], x[1]), pack_words(x[2], x[3])));
}
#define v_store4_u8 v_store4_u8
LW_INLINE void v_store4_u8(uint8_t* to, const vi x[4]) {
  wasm_v128_store(to, wasm_u8x16_narrow_i16x8(pack_words(x[0], x[1]), pack_words(x[2], x[3])));
}

#include "simd/defaults.h"

#endif
