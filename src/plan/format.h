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
  if (lw_is_quantized(dtype)) return 1;
  return lw_is_half(dtype) ? 2 : 4;
}

const char* lw_dtype_name(lw_dtype dtype);

// `name` is the tensor's, for the message.
lw_status lw_check_format(lw_format format, const char* name);

// The parameters of the conversions in math/quantization.h. Other types have none.
void lw_widening_parameters(lw_format format, float* parameters);
void lw_narrowing_parameters(lw_format format, float* parameters);

#endif
