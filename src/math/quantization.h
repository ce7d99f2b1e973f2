// Conversions between quantized integers, held as floats, and real values. plan/format.c makes the
// parameters.
#ifndef LW_MATH_QUANTIZATION_H
#define LW_MATH_QUANTIZATION_H

LW_INLINE vf f_dequantize(vf stored, const vf* parameters) {
  return v_mul(v_sub(stored, parameters[0]), parameters[1]);
}

// The result is within int32's range, and not yet rounded or saturated.
LW_INLINE vf f_quantize(vf x, const vf* parameters) {
  const vf number = v_keep(v_equal(x, x), x);
  const vf steps = v_fma(v_mul(number, parameters[1]), parameters[2], parameters[0]);
  return v_at_most(v_at_least(steps, v_splat(-1024)), v_splat(1024));
}

#endif
