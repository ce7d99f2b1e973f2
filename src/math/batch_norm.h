// Batch norm's arithmetic: per element on vectors, and per channel on scalars.
//
// Every sum is taken over x - centre, where the centre is an f32 near the channel's mean. That
// subtraction is exact or nearly so, whatever the mean, and what the centre misses of the mean
// (the "excess") is carried apart and folded into the coefficients.
#ifndef LW_MATH_BATCH_NORM_H
#define LW_MATH_BATCH_NORM_H

// ---- Per element -------------------------------------------------------------------------------

LW_INLINE void f_add_moments(vf centre, vf x, vf* sums) {
  const vf deviation = v_sub(x, centre);
  sums[0] = v_add(sums[0], deviation);
  sums[1] = v_fma(deviation, deviation, sums[1]);
}

LW_INLINE vf f_normalize(vf centre, vf gain, vf offset, vf x) {
  return v_fma(v_sub(x, centre), gain, offset);
}

LW_INLINE void f_add_gradient_sums(vf centre, vf x, vf dy, vf* sums) {
  sums[0] = v_add(sums[0], dy);
  sums[1] = v_fma(v_sub(x, centre), dy, sums[1]);
}

LW_INLINE vf f_training_gradient(vf centre, vf gain, vf slope, vf intercept, vf x, vf dy) {
  return v_fma(dy, gain, f_normalize(centre, slope, intercept, x));
}

// ---- Per channel -------------------------------------------------------------------------------

// A first guess at the mean. Equal values give exactly that value.
LW_INLINE float centre_of(float a, float b, float c, float d) {
  return a + ((b - a) + (c - a) + (d - a)) / 4;
}

// What the two sums of f_add_moments say.
typedef struct channel_moments {
  double excess;  // mean - centre
  double variance;
} channel_moments;

LW_INLINE channel_moments moments_from_sums(double first, double second, double inverse_count) {
  const double excess = first * inverse_count;
  const double variance = second * inverse_count - excess * excess;
  const channel_moments moments = {excess, variance < 0 ? 0 : variance};
  return moments;
}

// Sums about a centre that is k deviations off magnify their rounding errors 1 + 3k^2 times in the
// variance. The f32 nearest to the mean is never more than one deviation off.
LW_INLINE bool centre_is_too_far(channel_moments moments) {
  return moments.excess * moments.excess > 4 * moments.variance;
}

// Whether rounding the mean to f32 moved the normalised values by more than about 2^-21.
LW_INLINE bool saved_mean_is_coarse(float mean, float invstd) { return fabsf(mean) * invstd > 8; }

// The excess of the true mean over a saved one. More than rounding explains means that the caller
// saved the mean of some other batch, and that is then taken as given.
LW_INLINE float saved_mean_excess(float mean, float invstd, double measured) {
  const bool explained = fabs(measured) <= fabsf(mean) * 0x1p-23;
  return explained && saved_mean_is_coarse(mean, invstd) ? (float)measured : 0;
}

LW_INLINE float inverse_deviation(float variance, float epsilon) {
  return 1 / sqrtf(variance + epsilon);
}

LW_INLINE float normalize_offset(float bias, float gain, float excess) {
  return bias - excess * gain;
}

LW_INLINE float blend_running(float old, double batch, float weight) {
  return (float)((1.0 - weight) * old + weight * batch);
}

typedef struct channel_gradients {
  float dscale, dbias;
  float slope, intercept;  // for f_training_gradient
} channel_gradients;

// From the two sums of f_add_gradient_sums.
LW_INLINE channel_gradients gradients_from_sums(double first, double second, double inverse_count,
                                                float gain, float invstd, float excess) {
  const double dscale = (second - excess * first) * invstd;
  const double slope = -dscale * inverse_count * invstd * gain;
  const channel_gradients gradients = {(float)dscale, (float)first, (float)slope,
                                       (float)(-first * inverse_count * gain - excess * slope)};
  return gradients;
}

#endif
