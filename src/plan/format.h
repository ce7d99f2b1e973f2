// How a tensor stores its values.
#ifndef LW_PLAN_FORMAT_H
#define LW_PLAN_FORMAT_H

#include "lanewise.h"

enum { LW_DTYPE_END = LW_QU8 + 1 };

typedef struct lw_format {
  lw_dtype dtype;
  lw_quantization quantization;  // read only for LW_QS8 and LW_QU8
} lw_format;

static inline bool lw_is_quantized(lw_dtype dtype) { return dtype == LW_QS8 || dtype == LW_QU8; }
static inline bool lw_is_half(lw_dtype dtype) { return dtype == LW_F16 || dtype == LW_BF16; }

static inline size_t lw_element_size(lw_dtype dtype) {
  const unsigned by_nibble = 0x1142240;  // LW_QU8 ... LW_F32, and none for 0
  return by_nibble >> 4 * dtype & 15;
}

const char* lw_dtype_name(lw_dtype dtype);

lw_status lw_check_quantized_format(const lw_format* given, const char* name);

// `name` is the tensor's, for the message.
static inline lw_status lw_check_format(lw_format format, const char* name) {
  if (format.dtype >= LW_F32 && format.dtype <= LW_I32) return LW_OK;
  const lw_format other = format;
  return lw_check_quantized_format(&other, name);
}

// The parameters of the conversions in math/quantization.h. Other types have none.
void lw_widening_parameters(lw_format format, float* parameters);
void lw_narrowing_parameters(lw_format format, float* parameters);

#endif
