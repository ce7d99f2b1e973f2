#include "plan/format.h"

#include <float.h>

#include "base/error.h"

const char* lw_dtype_name(lw_dtype dtype) {
  static const char* const names[LW_DTYPE_END] = {
      [LW_F32] = "LW_F32", [LW_F16] = "LW_F16", [LW_BF16] = "LW_BF16",
      [LW_I32] = "LW_I32", [LW_QS8] = "LW_QS8", [LW_QU8] = "LW_QU8"};
  return names[dtype];
}

lw_status lw_check_quantized_format(const lw_format* given, const char* name) {
  const lw_format format = *given;
  LW_REQUIRE(lw_is_quantized(format.dtype), LW_ERROR_ARGUMENT, "%s: dtype %d is unset or unknown",
             name, (int)format.dtype);
  const lw_quantization q = format.quantization;
  LW_REQUIRE(q.scale > 0 && q.scale <= FLT_MAX, LW_ERROR_ARGUMENT,
             "%s: quantization scale %g is not positive and finite", name, q.scale);
  const int32_t lowest = format.dtype == LW_QS8 ? INT8_MIN : 0;
  LW_REQUIRE(q.zero_point >= lowest && q.zero_point <= lowest + UINT8_MAX, LW_ERROR_ARGUMENT,
             "%s: zero point %d is outside [%d, %d], the range of %s", name, (int)q.zero_point,
             (int)lowest, (int)lowest + UINT8_MAX, lw_dtype_name(format.dtype));
  return LW_OK;
}

void lw_widening_parameters(lw_format format, float* parameters) {
  if (!lw_is_quantized(format.dtype)) return;
  const lw_quantization quantization = format.quantization;
  parameters[0] = (float)quantization.zero_point;
  parameters[1] = quantization.scale;
}

void lw_narrowing_parameters(lw_format format, float* parameters) {
  if (!lw_is_quantized(format.dtype)) return;
  const lw_quantization quantization = format.quantization;
  parameters[0] = (float)quantization.zero_point;
  // 1 / scale as two factors, because a subnormal scale has no reciprocal in f32.
  parameters[1] = quantization.scale < FLT_MIN ? 0x1p24F : 1;
  parameters[2] = 1 / (quantization.scale * parameters[1]);
}
