// Loads and stores of one vector in any stored type. Quantized values pass as their integers, held
// in floats.
#ifndef LW_KERNELS_ACCESS_H
#define LW_KERNELS_ACCESS_H

#include "plan/format.h"

typedef union narrow_vector {
  uint16_t halves[LW_LANES];
  int8_t bytes[2 * LW_LANES];
} narrow_vector;

LW_INLINE vf load_whole(lw_dtype type, const void* from) {
  switch (type) {
    case LW_F16: return v_load_f16(from);
    case LW_BF16: return v_load_bf16(from);
    case LW_QS8: return v_load_s8(from);
    case LW_QU8: return v_load_u8(from);
    default: return v_load(from);
  }
}

LW_INLINE void store_whole(lw_dtype type, void* to, vf x) {
  switch (type) {
    case LW_F16: v_store_f16(to, x); break;
    case LW_BF16: v_store_bf16(to, x); break;
    case LW_QS8: v_store_s8(to, v_to_int(x)); break;
    case LW_QU8: v_store_u8(to, v_to_int(x)); break;
    default: v_store(to, x);
  }
}

// These two touch only the first n elements.
LW_INLINE vf load_first(lw_dtype type, const void* from, size_t n) {
  if (LW_LANES == 1) return load_whole(type, from);
  if (lw_element_size(type) == sizeof(float)) return v_load_partial(from, n);
  narrow_vector staged;
  v_stage_bytes(&staged, from, n * lw_element_size(type));
  return load_whole(type, &staged);
}

LW_INLINE void store_first(lw_dtype type, void* to, vf x, size_t n) {
  if (LW_LANES == 1) {
    store_whole(type, to, x);
  } else if (lw_element_size(type) == sizeof(float)) {
    v_store_partial(to, x, n);
  } else {
    narrow_vector staged = {{0}};
    store_whole(type, &staged, x);
    v_unstage_bytes(to, &staged, n * lw_element_size(type));
  }
}

// One element, in every lane.
LW_INLINE vf load_repeated(lw_dtype type, const void* from) {
  if (lw_element_size(type) < sizeof(float)) {
    return v_permute(load_first(type, from, 1), vi_splat(0));
  }
  float value;
  memcpy(&value, from, sizeof value);
  return v_splat(value);
}

// Four adjacent vectors of bytes pack more cheaply together.
LW_INLINE void store_four_quantized(lw_dtype type, void* to, vf a, vf b, vf c, vf d) {
  const vi integers[4] = {v_to_int(a), v_to_int(b), v_to_int(c), v_to_int(d)};
  if (type == LW_QS8) {
    v_store4_s8(to, integers);
  } else {
    v_store4_u8(to, integers);
  }
}

#endif
