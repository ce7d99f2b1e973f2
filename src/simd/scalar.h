// One lane in plain C. It is valid C++ too, and is CUDA's ISA.
#ifndef LW_SIMD_SCALAR_H
#define LW_SIMD_SCALAR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef float vf;
typedef int32_t vi;
typedef bool vm;

#define LW_LANES 1
#define LW_REGISTERS 16
#if defined(__CUDACC__) || defined(FP_FAST_FMAF)
#define LW_HAS_FMA 1
#else
#define LW_HAS_FMA 0
#endif
#define LW_HAS_F16 0
#define LW_HAS_STREAM 0

#include "simd/simd.h"

LW_INLINE vf v_splat(float value) { return value; }
LW_INLINE vf v_add(vf a, vf b) { return a + b; }
LW_INLINE vf v_sub(vf a, vf b) { return a - b; }
LW_INLINE vf v_mul(vf a, vf b) { return a * b; }
LW_INLINE vf v_div(vf a, vf b) { return a / b; }
LW_INLINE vf v_sqrt(vf x) { return sqrtf(x); }
#if LW_HAS_FMA
LW_INLINE vf v_fma(vf a, vf b, vf c) { return fmaf(a, b, c); }
LW_INLINE vf v_fnma(vf a, vf b, vf c) { return fmaf(-a, b, c); }
#endif
LW_INLINE vf v_at_most(vf x, vf limit) { return limit < x ? limit : x; }
// A tie gives the limit: clang 14 makes a constant limit a maximum, where +0 wins over -0.
LW_INLINE vf v_at_least(vf x, vf limit) { return limit >= x ? limit : x; }

#define v_abs v_abs
LW_INLINE vf v_abs(vf x) { return fabsf(x); }

LW_INLINE vi v_bits(vf x) {
  vi bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}
LW_INLINE vf v_from_bits(vi x) {
  vf value;
  memcpy(&value, &x, sizeof value);
  return value;
}
LW_INLINE vi v_to_int(vf x) { return (vi)lrintf(x); }
LW_INLINE vf v_from_int(vi x) { return (vf)x; }

LW_INLINE vf v_and(vf a, vf b) { return v_from_bits(v_bits(a) & v_bits(b)); }
LW_INLINE vf v_or(vf a, vf b) { return v_from_bits(v_bits(a) | v_bits(b)); }
LW_INLINE vf v_xor(vf a, vf b) { return v_from_bits(v_bits(a) ^ v_bits(b)); }

LW_INLINE vm v_less(vf a, vf b) { return a < b; }
LW_INLINE vm v_less_equal(vf a, vf b) { return a <= b; }
LW_INLINE vm v_equal(vf a, vf b) { return a == b; }
LW_INLINE vf v_select(vm mask, vf if_true, vf if_false) { return mask ? if_true : if_false; }
LW_INLINE vm vm_and(vm a, vm b) { return a && b; }
LW_INLINE vm vm_or(vm a, vm b) { return a || b; }
LW_INLINE bool vm_all(vm mask) { return mask; }

LW_INLINE vi vi_splat(int32_t value) { return value; }
LW_INLINE vi vi_add(vi a, vi b) { return (vi)((uint32_t)a + (uint32_t)b); }
LW_INLINE vi vi_sub(vi a, vi b) { return (vi)((uint32_t)a - (uint32_t)b); }
LW_INLINE vi vi_mul(vi a, vi b) { return (vi)((uint32_t)a * (uint32_t)b); }
LW_INLINE vi vi_shift_left(vi x, int count) { return (vi)((uint32_t)x << count); }
LW_INLINE vi vi_shift_right(vi x, int count) { return x >> count; }
LW_INLINE vm vi_less(vi a, vi b) { return a < b; }

LW_INLINE vf v_load(const float* from) {
  vf x;
  memcpy(&x, from, sizeof x);
  return x;
}
LW_INLINE void v_store(float* to, vf x) { memcpy(to, &x, sizeof x); }
LW_INLINE vi vi_load_u16(const uint16_t* from) { return *from; }
LW_INLINE void vi_store_s16(uint16_t* to, vi x) { *to = (uint16_t)x; }
LW_INLINE vf v_load_s8(const int8_t* from) { return *from; }
LW_INLINE vf v_load_u8(const uint8_t* from) { return *from; }
LW_INLINE void v_store_s8(int8_t* to, vi x) { *to = (int8_t)vi_min(vi_max(x, INT8_MIN), INT8_MAX); }
LW_INLINE void v_store_u8(uint8_t* to, vi x) { *to = (uint8_t)vi_min(vi_max(x, 0), UINT8_MAX); }

LW_INLINE float v_sum(vf x) { return x; }
LW_INLINE vf v_add_pairs(vf a, vf b) { return a + b; }
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of every ISA.
LW_INLINE void v_transpose(vf rows[LW_LANES]) { (void)rows; }

#define v_iota v_iota
LW_INLINE vf v_iota(void) { return 0; }

#include "simd/defaults.h"

#endif
