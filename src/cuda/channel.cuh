// One channel of a batch norm in registers, so that the CPU's kernels/channels.h can work on it.
#ifndef LW_CUDA_CHANNEL_CUH
#define LW_CUDA_CHANNEL_CUH

#include "cuda/platform.cuh"

struct channel {
  float scale, bias, mean, spread;
  float new_mean, new_variance, saved_mean, saved_invstd, dscale, dbias;
  lw_coefficients coefficients;
  float invstd, excess;
};

LW_INLINE channel read_channel(const lw_channels& arrays, size_t i) {
  const auto read = [&](const float* array, float absent) { return array ? array[i] : absent; };
  channel c = {};
  c.scale = read(arrays.scale, 1);
  c.bias = read(arrays.bias, 0);
  c.mean = read(arrays.mean, 0);
  c.spread = read(arrays.spread, 1);
  return c;
}

LW_INLINE void write_channel(const lw_channels& arrays, size_t i, const channel& c) {
  const auto write = [&](float* array, float value) {
    if (array) array[i] = value;
  };
  write(arrays.new_mean, c.new_mean);
  write(arrays.new_variance, c.new_variance);
  write(arrays.saved_mean, c.saved_mean);
  write(arrays.saved_invstd, c.saved_invstd);
  write(arrays.dscale, c.dscale);
  write(arrays.dbias, c.dbias);
}

// Arrays of length one.
LW_INLINE lw_channels arrays_of(channel& c, lw_channels arrays) {
  arrays.scale = &c.scale;
  arrays.bias = &c.bias;
  arrays.mean = &c.mean;
  arrays.spread = &c.spread;
  arrays.new_mean = &c.new_mean;
  arrays.new_variance = &c.new_variance;
  arrays.saved_mean = &c.saved_mean;
  arrays.saved_invstd = &c.saved_invstd;
  arrays.dscale = &c.dscale;
  arrays.dbias = &c.dbias;
  arrays.centre = &c.coefficients.centre;
  arrays.gain = &c.coefficients.gain;
  arrays.offset = &c.coefficients.offset;
  arrays.slope = &c.coefficients.slope;
  arrays.intercept = &c.coefficients.intercept;
  arrays.invstd = &c.invstd;
  arrays.excess = &c.excess;
  return arrays;
}

// A channel whose statistics are given: the running ones, or in a training gradient the saved ones.
LW_INLINE channel given_channel(const lw_norm_arguments& args, size_t i, bool is_saved) {
  channel c = read_channel(args.arrays, i);
  const lw_channels one = arrays_of(c, args.arrays);
  if (!is_saved) {
    from_running(&one, 0, 1);
  } else if (from_saved(&one, 0, 1)) {
    double deviation = args.states[i].deviation;
    double* const sums[] = {&deviation};
    refine_saved(&one, 0, 1, sums);
  }
  return c;
}

// Completes a channel from its two sums, writes its results, and hands its coefficients on.
template <auto kFromSums>
LW_INLINE void finish_channel(const lw_norm_arguments& args, size_t i, channel c, double* totals) {
  const lw_channels one = arrays_of(c, args.arrays);
  double* const sums[] = {&totals[0], &totals[1]};
  kFromSums(&one, 0, 1, sums);
  write_channel(args.arrays, i, c);
  if (args.training) args.states[i].coefficients = c.coefficients;
}

#endif
