// Conversions between quantized integers, held as floats, and real values. plan/format.c makes the
// parameters.
#ifndef LW_MATH_QUANTIZATION_H
#define LW_MATH_QUANTIZATION_H

LW_INLINE vf f_dequantize(vf stored, const vf* parameters) {
  return v_mul(v_sub(stored, parameters[0]), parameters[1]);
}

// The result is within int32's range, and not yet rounded or saturated.
LW_INLINE vf f_quantize(vf x, const vf* parameters) {
  if (LW_UNLIKELY(vm_all(v_less(v_splat(1), parameters[1])))) x = v_mul(x, parameters[1]);
  const vf steps = v_within(v_fma(x, parameters[2], parameters[0]), 1024);
  return v_select(v_is_number(x), steps, parameters[0]);
}

#endif
