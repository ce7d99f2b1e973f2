// The optional primitives of simd.h, built from the required ones.
#ifndef LW_SIMD_DEFAULTS_H
#define LW_SIMD_DEFAULTS_H

LW_INLINE vf v_splat_bits(int32_t bits) { return v_from_bits(vi_splat(bits)); }
LW_INLINE vi vi_and(vi a, vi b) { return v_bits(v_and(v_from_bits(a), v_from_bits(b))); }
LW_INLINE vi vi_select(vm mask, vi if_true, vi if_false) {
  return v_bits(v_select(mask, v_from_bits(if_true), v_from_bits(if_false)));
}
LW_INLINE vf v_sign_bit(vf x) { return v_and(x, v_splat_bits(INT32_MIN)); }
LW_INLINE vm v_is_number(vf x) { return v_equal(x, x); }

#ifndef LW_LOOKUP_BITS
#define LW_LOOKUP_BITS 0
#endif
#ifndef LW_HAS_INTERLEAVE
#define LW_HAS_INTERLEAVE 0
#endif
#ifndef LW_HAS_MASKED_MOVES
#define LW_HAS_MASKED_MOVES 0
#endif
#ifndef LW_HAS_EXPONENT
#define LW_HAS_EXPONENT 0
#endif
#ifndef LW_RSQRT_BITS
#define LW_RSQRT_BITS 0
#endif

// ---- Arithmetic --------------------------------------------------------------------------------

#if !LW_HAS_FMA
LW_INLINE vf v_fma(vf a, vf b, vf c) { return v_add(v_mul(a, b), c); }
LW_INLINE vf v_fnma(vf a, vf b, vf c) { return v_sub(c, v_mul(a, b)); }
#endif

#ifndef v_div_nearly
LW_INLINE vf v_div_nearly(vf a, vf b) { return v_div(a, b); }
#endif

#ifndef v_keep
LW_INLINE vf v_keep(vm mask, vf x) { return v_select(mask, x, v_splat(0)); }
#endif
#ifndef v_drop
LW_INLINE vf v_drop(vm mask, vf x) { return v_select(mask, v_splat(0), x); }
#endif

#ifndef v_abs
LW_INLINE vf v_abs(vf x) { return v_and(x, v_splat_bits(INT32_MAX)); }
#endif
#ifndef v_neg
LW_INLINE vf v_neg(vf x) { return v_xor(x, v_splat_bits(INT32_MIN)); }
#endif
#ifndef v_copysign
LW_INLINE vf v_copysign(vf magnitude, vf sign) { return v_or(v_abs(magnitude), v_sign_bit(sign)); }
#endif

#ifndef v_abs_at_most
LW_INLINE vf v_abs_at_most(vf x, vf limit) { return v_at_most(v_abs(x), limit); }
#endif

#ifndef v_within
LW_INLINE vf v_within(vf x, float limit) {
  return v_at_most(v_at_least(x, v_splat(-limit)), v_splat(limit));
}
#endif

#ifndef v_min
// A tie or a NaN makes the two selections differ, and their union is -0 or NaN.
LW_INLINE vf v_min(vf a, vf b) {
  return v_or(v_select(v_less(a, b), a, b), v_select(v_less(b, a), b, a));
}
#endif
#ifndef v_max
LW_INLINE vf v_max(vf a, vf b) { return v_neg(v_min(v_neg(a), v_neg(b))); }
#endif

#ifndef v_round
LW_INLINE vf v_round(vf x) {
  const vf magnitude = v_abs(x);
  const vf shifter = v_keep(v_less(magnitude, v_splat(0x1p23f)), v_splat(0x1p23f));
  return v_or(v_sub(v_add(magnitude, shifter), shifter), v_sign_bit(x));
}
#endif
#ifndef v_floor
LW_INLINE vf v_floor(vf x) {
  const vf nearest = v_round(x);
  return v_sub(nearest, v_keep(v_less(x, nearest), v_splat(1)));
}
#endif
#ifndef v_ceil
LW_INLINE vf v_ceil(vf x) { return v_neg(v_floor(v_neg(x))); }
#endif

#ifndef vi_min
LW_INLINE vi vi_min(vi a, vi b) { return vi_select(vi_less(a, b), a, b); }
#endif
#ifndef vi_max
LW_INLINE vi vi_max(vi a, vi b) { return vi_select(vi_less(a, b), b, a); }
#endif
#ifndef vi_div
LW_INLINE vi vi_div(vi a, vi b) {
  int32_t x[LW_LANES];
  int32_t y[LW_LANES];
  memcpy(x, &a, sizeof x);
  memcpy(y, &b, sizeof y);
  for (int i = 0; i < LW_LANES; i++)
    x[i] = y[i] == -1 ? (int32_t)(0 - (uint32_t)x[i]) : x[i] / y[i];
  memcpy(&a, x, sizeof x);
  return a;
}
#endif

// ---- Lanes -------------------------------------------------------------------------------------

#ifndef v_iota
LW_INLINE vf v_iota(void) {
  static const float kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return v_load(kLanes);
}
#endif
#ifndef v_keep_first
LW_INLINE vf v_keep_first(vf x, size_t n) {
  return v_keep(v_less(v_iota(), v_splat((float)(int)n)), x);
}
#endif
#ifndef v_permute
LW_INLINE vf v_permute(vf x, vi lanes) {
  float from[LW_LANES];
  float to[LW_LANES];
  int32_t index[LW_LANES];
  v_store(from, x);
  memcpy(index, &lanes, sizeof index);
  LW_UNROLL
  for (int i = 0; i < LW_LANES; i++) to[i] = from[index[i]];
  return v_load(to);
}
#endif

// ---- Memory ------------------------------------------------------------------------------------

// Copies n bytes if width <= n, as two moves that overlap. n is at most 2 * width.
LW_INLINE bool copy_both_ends(void* to, const void* from, size_t n, size_t width) {
  if (n < width) return false;
  memcpy(to, from, width);
  memcpy((char*)to + n - width, (const char*)from + n - width, width);
  return true;
}

#ifndef v_unstage_bytes
LW_INLINE void v_unstage_bytes(void* to, const void* padded_from, size_t n) {
  LW_UNROLL
  for (size_t width = LW_LANES; width > 0; width /= 2) {
    if (copy_both_ends(to, padded_from, n, width)) return;
  }
}
#endif
#ifndef v_stage_bytes
LW_INLINE void v_stage_bytes(void* padded_to, const void* from, size_t n) {
  memset(padded_to, 0, LW_LANES * sizeof(uint16_t));
  v_unstage_bytes(padded_to, from, n);
}
#endif

LW_INLINE void copy_few_floats(float* to, const float* from, size_t n) {
  LW_UNROLL
  for (size_t width = (LW_LANES + 1) / 2; width > 0; width /= 2) {
    if (copy_both_ends(to, from, n * sizeof(float), width * sizeof(float))) return;
  }
}

#ifndef v_load_partial
LW_INLINE vf v_load_partial(const float* from, size_t n) {
  float padded[LW_LANES] = {0};
  copy_few_floats(padded, from, n);
  return v_load(padded);
}
#endif
#ifndef v_store_partial
LW_INLINE void v_store_partial(float* to, vf x, size_t n) {
  float padded[LW_LANES];
  v_store(padded, x);
  copy_few_floats(to, padded, n);
}
#endif

#if !LW_HAS_STREAM
LW_INLINE void v_stream(float* to, vf x) { v_store(to, x); }
LW_INLINE void v_stream_fence(void) {}
#endif

// ---- Narrow types ------------------------------------------------------------------------------

#if !LW_HAS_F16
LW_INLINE vf v_load_f16(const uint16_t* from) {
  const vi half = vi_load_u16(from);
  // Rebias in two steps, so that the top exponent lands on infinity's and stays there.
  const vi fields = vi_shift_left(vi_and(half, vi_splat(0x7fff)), 13);
  const vf normal = v_mul(v_from_bits(vi_add(fields, vi_splat(224 << 23))), v_splat(0x1p-112f));
  const vf subnormal = v_sub(v_add(normal, normal), v_splat(0x1p-14f));
  const vf magnitude = v_select(v_less(subnormal, normal), subnormal, normal);
  return v_or(magnitude, v_sign_bit(v_from_bits(vi_shift_left(half, 16))));
}

LW_INLINE void v_store_f16(uint16_t* to, vf x) {
  const vf magnitude = v_at_most(v_abs(x), v_splat(0x1p16f));
  const vi binade = v_bits(v_at_least(v_and(magnitude, v_splat(INFINITY)), v_splat(0x1p-14f)));
  // Adding 2^13 times the binade rounds to half precision, and leaves the significand at bit 0.
  const vi shifter = vi_add(binade, vi_splat(13 << 23));
  const vi significand = vi_sub(v_bits(v_add(magnitude, v_from_bits(shifter))), shifter);
  const vi exponent = vi_sub(vi_shift_right(binade, 13), vi_splat(113 << 10));
  const vi half = vi_select(v_is_number(x), vi_add(exponent, significand), vi_splat(0x7e00));
  vi_store_s16(to, vi_add(half, vi_shift_right(v_bits(v_sign_bit(x)), 16)));
}
#endif

#ifndef v_load_bf16
LW_INLINE vf v_load_bf16(const uint16_t* from) {
  return v_from_bits(vi_shift_left(vi_load_u16(from), 16));
}
#endif
#ifndef v_store_bf16
LW_INLINE void v_store_bf16(uint16_t* to, vf x) {
  const vi odd = vi_and(vi_shift_right(v_bits(x), 16), vi_splat(1));
  const vi rounded = vi_add(vi_add(v_bits(x), vi_splat(0x7fff)), odd);
  vi_store_s16(to, vi_shift_right(vi_select(v_is_number(x), rounded, vi_splat(-1)), 16));
}
#endif

#ifndef v_store2_bf16
LW_INLINE void v_store2_bf16(uint16_t* first, uint16_t* second, vf a, vf b) {
  v_store_bf16(first, a);
  v_store_bf16(second, b);
}
#endif

#ifndef v_store4_s8
LW_INLINE void v_store4_s8(int8_t* to, const vi x[4]) {
  LW_UNROLL
  for (size_t i = 0; i < 4; i++) v_store_s8(to + i * LW_LANES, x[i]);
}
#endif
#ifndef v_store4_u8
LW_INLINE void v_store4_u8(uint8_t* to, const vi x[4]) {
  LW_UNROLL
  for (size_t i = 0; i < 4; i++) v_store_u8(to + i * LW_LANES, x[i]);
}
#endif

#ifndef v_lookup_bytes
LW_INLINE void v_lookup_bytes(uint8_t* y, const uint8_t* x, size_t n, const uint8_t table[256]) {
  size_t i = 0;
  for (; i + 4 <= n; i += 4) {
    const uint8_t four[4] = {table[x[i]], table[x[i + 1]], table[x[i + 2]], table[x[i + 3]]};
    memcpy(y + i, four, sizeof four);
  }
  for (; i < n; i++) y[i] = table[x[i]];
}
#endif

#endif
