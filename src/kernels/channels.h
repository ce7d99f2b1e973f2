// Batch norm's loops over channels, left to the compiler's vectoriser. Each iteration reads all
// its inputs before it writes. CUDA calls them on one channel at a time.
#ifndef LW_KERNELS_CHANNELS_H
#define LW_KERNELS_CHANNELS_H

#include "math/batch_norm.h"
#include "targets/target.h"

#define EACH_CHANNEL(i) LW_INDEPENDENT_ITERATIONS for (size_t i = first; (i) < first + count; (i)++)

LW_INLINE void set_coefficients(const lw_channels* c, size_t i, float centre, float excess,
                                float invstd) {
  const float gain = c->scale[i] * invstd;
  c->offset[i] = normalize_offset(c->bias[i], gain, excess);
  c->centre[i] = centre;
  c->gain[i] = gain;
  c->invstd[i] = invstd;
  c->excess[i] = excess;
}

LW_INLINE void from_running(const lw_channels* arrays, size_t first, size_t count) {
  const lw_channels c = *arrays;
  EACH_CHANNEL(i) set_coefficients(&c, i, c.mean[i], 0, inverse_deviation(c.spread[i], c.epsilon));
}

LW_INLINE bool from_saved(const lw_channels* arrays, size_t first, size_t count) {
  const lw_channels c = *arrays;
  int coarse = 0;
  EACH_CHANNEL(i) {
    coarse |= saved_mean_is_coarse(c.mean[i], c.spread[i]);
    set_coefficients(&c, i, c.mean[i], 0, c.spread[i]);
  }
  return coarse != 0;
}

LW_INLINE void refine_saved(const lw_channels* c, size_t first, size_t count, double* const* sums) {
  for (size_t i = first; i < first + count; i++) {
    const double measured = sums[0][i - first] * c->inverse_count;
    set_coefficients(c, i, c->centre[i], saved_mean_excess(c->centre[i], c->invstd[i], measured),
                     c->invstd[i]);
  }
}

LW_INLINE void from_samples(const lw_channels* c, size_t first, size_t count,
                            const float* samples) {
  float* restrict centre = c->centre + first;
  for (size_t i = 0; i < count; i++) {
    centre[i] =
        centre_of(samples[i], samples[count + i], samples[2 * count + i], samples[3 * count + i]);
  }
}

LW_INLINE bool recentre(const lw_channels* c, size_t first, size_t count, double* const* sums) {
  double too_far = 0;
  for (size_t i = 0; i < count; i++) {
    if (centre_is_too_far(moments_from_sums(sums[0][i], sums[1][i], c->inverse_count))) too_far = 1;
  }
  for (size_t i = 0; too_far != 0 && i < count; i++) {
    const channel_moments moments = moments_from_sums(sums[0][i], sums[1][i], c->inverse_count);
    if (centre_is_too_far(moments)) c->centre[first + i] += (float)moments.excess;
  }
  return too_far != 0;
}

LW_INLINE void from_moments(const lw_channels* arrays, size_t first, size_t count,
                            double* const* sums) {
  const lw_channels c = *arrays;
  const double* firsts = sums[0];
  const double* seconds = sums[1];
  EACH_CHANNEL(i) {
    const channel_moments moments =
        moments_from_sums(firsts[i - first], seconds[i - first], c.inverse_count);
    const double mean = c.centre[i] + moments.excess;
    const float invstd = inverse_deviation((float)moments.variance, c.epsilon);
    const float new_mean = blend_running(c.mean[i], mean, c.batch_weight);
    const float new_variance =
        blend_running(c.spread[i], moments.variance * c.running_variance_factor, c.batch_weight);
    set_coefficients(&c, i, (float)mean, (float)(mean - (float)mean), invstd);
    c.new_mean[i] = new_mean;
    c.new_variance[i] = new_variance;
    c.saved_mean[i] = (float)mean;
    c.saved_invstd[i] = invstd;
  }
}

LW_INLINE void gradients(const lw_channels* arrays, size_t first, size_t count,
                         double* const* sums) {
  const lw_channels c = *arrays;
  const double* firsts = sums[0];
  const double* seconds = sums[1];
  EACH_CHANNEL(i) {
    const channel_gradients g =
        gradients_from_sums(firsts[i - first], seconds[i - first], c.inverse_count, c.gain[i],
                            c.invstd[i], c.excess[i]);
    c.dscale[i] = g.dscale;
    c.dbias[i] = g.dbias;
    c.slope[i] = g.slope;
    c.intercept[i] = g.intercept;
  }
}

#endif
