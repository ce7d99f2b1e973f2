// The contract of every vector primitive. An ISA header has four parts:
//   1. the types vf (floats), vi (int32) and vm (a truth value per lane), and the macros LW_LANES,
//      LW_REGISTERS, LW_HAS_FMA, LW_HAS_F16 (half conversion in hardware) and LW_HAS_STREAM;
//   2. #include "simd/simd.h";
//   3. every required primitive, and each optional one that it can do better than the default,
//      announced by `#define name name`;
//   4. #include "simd/defaults.h".
// Arithmetic is IEEE 754, rounded to nearest even. Pointers need no alignment unless stated.
#ifndef LW_SIMD_SIMD_H
#define LW_SIMD_SIMD_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

// ---- Required ----------------------------------------------------------------------------------

LW_INLINE vf v_splat(float value);
LW_INLINE vf v_add(vf a, vf b);
LW_INLINE vf v_sub(vf a, vf b);
LW_INLINE vf v_mul(vf a, vf b);
LW_INLINE vf v_div(vf a, vf b);
LW_INLINE vf v_sqrt(vf x);

// A NaN x stays NaN; the limit is never NaN. Between zeros, either may come back.
LW_INLINE vf v_at_most(vf x, vf limit);
LW_INLINE vf v_at_least(vf x, vf limit);

LW_INLINE vf v_and(vf a, vf b);
LW_INLINE vf v_or(vf a, vf b);
LW_INLINE vf v_xor(vf a, vf b);

// False where either operand is NaN.
LW_INLINE vm v_less(vf a, vf b);
LW_INLINE vm v_less_equal(vf a, vf b);
LW_INLINE vm v_equal(vf a, vf b);
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false);
LW_INLINE vm vm_and(vm a, vm b);
LW_INLINE vm vm_or(vm a, vm b);
LW_INLINE bool vm_all(vm mask);

LW_INLINE vi v_bits(vf x);
LW_INLINE vf v_from_bits(vi x);
LW_INLINE vf v_from_int(vi x);
// To nearest even up to 2^22; from there to 2^31, any value as large as that with x's sign.
LW_INLINE vi v_to_int(vf x);

// These wrap. Shift counts are constants from 1 to 31, and the right shift copies the sign.
LW_INLINE vi vi_splat(int32_t value);
LW_INLINE vi vi_add(vi a, vi b);
LW_INLINE vi vi_sub(vi a, vi b);
LW_INLINE vi vi_mul(vi a, vi b);
LW_INLINE vi vi_shift_left(vi x, int count);
LW_INLINE vi vi_shift_right(vi x, int count);
LW_INLINE vm vi_less(vi a, vi b);

// Each moves LW_LANES elements. v_load and v_store keep every bit, so they carry int32 too.
LW_INLINE vf v_load(const float* from);
LW_INLINE void v_store(float* to, vf x);
LW_INLINE vi vi_load_u16(const uint16_t* from);
LW_INLINE void vi_store_s16(uint16_t* to, vi x);  // x is within int16's range
LW_INLINE vf v_load_s8(const int8_t* from);       // the integers, as floats
LW_INLINE vf v_load_u8(const uint8_t* from);
LW_INLINE void v_store_s8(int8_t* to, vi x);  // saturates any int32
LW_INLINE void v_store_u8(uint8_t* to, vi x);

LW_INLINE float v_sum(vf x);           // in a fixed tree
LW_INLINE vf v_add_pairs(vf a, vf b);  // a0 + a1, a2 + a3, ..., then the same of b
LW_INLINE void v_transpose(vf rows[LW_LANES]);

// ---- Optional ----------------------------------------------------------------------------------

// a * b + c and c - a * b. An ISA with LW_HAS_FMA defines both, and rounds them once.
LW_INLINE vf v_fma(vf a, vf b, vf c);
LW_INLINE vf v_fnma(vf a, vf b, vf c);

// a / b for approximated functions, within 0.6 ULP. A b beyond 2^126 may count as infinite.
LW_INLINE vf v_div_nearly(vf a, vf b);

// IEEE 754's minimum and maximum: NaN if either operand is, and -0 is below +0.
LW_INLINE vf v_min(vf a, vf b);
LW_INLINE vf v_max(vf a, vf b);

// These three change only the sign bit.
LW_INLINE vf v_abs(vf x);
LW_INLINE vf v_neg(vf x);
LW_INLINE vf v_copysign(vf magnitude, vf sign);

// min(|x|, limit). A NaN x may give either NaN or the limit.
LW_INLINE vf v_abs_at_most(vf x, vf limit);
LW_INLINE vf v_within(vf x, float limit);  // the same, with x's sign

// Exact for all inputs; a zero result has x's sign.
LW_INLINE vf v_round(vf x);  // ties to even
LW_INLINE vf v_floor(vf x);
LW_INLINE vf v_ceil(vf x);

LW_INLINE vf v_keep(vm mask, vf x);         // +0 where the mask is false
LW_INLINE vf v_drop(vm mask, vf x);         // +0 where the mask is true
LW_INLINE vf v_keep_first(vf x, size_t n);  // +0 in the lanes from n on; n <= LW_LANES
LW_INLINE vf v_iota(void);                  // 0, 1, 2, ...
LW_INLINE vf v_permute(vf x, vi lanes);     // each index is below LW_LANES

LW_INLINE vi vi_min(vi a, vi b);
LW_INLINE vi vi_max(vi a, vi b);
LW_INLINE vi vi_div(vi a, vi b);  // truncates; b is not 0, and INT32_MIN / -1 is INT32_MIN

// These touch only n elements, 1 <= n <= LW_LANES. The other lanes load as +0.
LW_INLINE vf v_load_partial(const float* from, size_t n);
LW_INLINE void v_store_partial(float* to, vf x, size_t n);

// A store that bypasses the caches where LW_HAS_STREAM, to a vector-aligned address. The fence
// orders such stores before later ones.
LW_INLINE void v_stream(float* to, vf x);
LW_INLINE void v_stream_fence(void);

// Stores round to nearest even. NaN stays NaN, and subnormals are kept.
LW_INLINE vf v_load_f16(const uint16_t* from);
LW_INLINE void v_store_f16(uint16_t* to, vf x);
LW_INLINE vf v_load_bf16(const uint16_t* from);
LW_INLINE void v_store_bf16(uint16_t* to, vf x);
LW_INLINE void v_store2_bf16(uint16_t* first, uint16_t* second, vf a, vf b);

// Four v_store_s8 or v_store_u8 in a row.
LW_INLINE void v_store4_s8(int8_t* to, const vi x[4]);
LW_INLINE void v_store4_u8(uint8_t* to, const vi x[4]);

// Move n bytes, 1 <= n <= 2 * LW_LANES, between a tensor and a buffer of 2 * LW_LANES bytes.
// Staging fills the rest of the buffer with zeros.
LW_INLINE void v_stage_bytes(void* padded_to, const void* from, size_t n);
LW_INLINE void v_unstage_bytes(void* to, const void* padded_from, size_t n);

// y[i] = table[x[i]] for any n. y may be x.
LW_INLINE void v_lookup_bytes(uint8_t* y, const uint8_t* x, size_t n, const uint8_t table[256]);

// ---- Extras: no defaults; their users take another route without them -------------------------

// LW_LOOKUP_BITS (3 or 5), with LW_HAS_FMA: the entry that so many low bits of the index name, at
// about the price of a multiplication.
//   vf v_lookup(const float table[1 << LW_LOOKUP_BITS], vi index);
//
// LW_HAS_INTERLEAVE: moves LW_LANES records of `fields` adjacent floats, where that is a constant
// from 2 to 4. Vector k holds field k of each record.
//   void v_load_interleaved(const float* from, size_t fields, vf x[4]);
//   void v_store_interleaved(float* to, size_t fields, const vf x[4]);
//
// LW_HAS_MASKED_MOVES: these touch only the elements where the mask is true.
//   vf v_load_masked(const float* from, vm mask);
//   void v_store_masked(float* to, vm mask, vf x);
//
// LW_HAS_EXPONENT: x = mantissa * 2^exponent with the mantissa in [1, 2), subnormals too.
// Zero and +infinity give mantissa +-1 and an infinite exponent; NaN and x < 0 give a NaN mantissa.
//   vf v_mantissa(vf x);
//   vf v_exponent(vf x);
//
// LW_RSQRT_BITS, with LW_HAS_FMA: 1 / sqrt(x) to that many bits, at least 11; exact for zero and
// infinity. Below 14 bits, a subnormal x may count as zero.
//   vf v_rsqrt_estimate(vf x);

#endif
