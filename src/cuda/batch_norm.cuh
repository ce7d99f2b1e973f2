// Batch norm, with a channel on each line of the walk. A launch runs some of the stages in
// launch.h, or all of them if the blocks of a group can wait for each other. Only the general
// kernels take a residual and an activation.
#ifndef LW_CUDA_BATCH_NORM_CUH
#define LW_CUDA_BATCH_NORM_CUH

#include "cuda/channel.cuh"
#include "cuda/functions.cuh"
#include "cuda/sums.cuh"

template <class Value>
struct by_lane {
  Value at[LW_QUAD];
};

// find(channel) for each lane of this thread. One thread of the block finds it for all.
template <class F, class Find>
LW_INLINE auto for_lanes(const lw_walk& walk, Find find) {
  using value = decltype(find(typename F::index{}));
  auto* found = static_cast<value*>(shared_memory());
  __syncthreads();
  each_line<F>(walk, [&](auto line, unsigned i) { found[i] = find(line); });
  __syncthreads();
  const unsigned lines = lines_per_thread(walk);
  const unsigned first = seat_of(walk, walk.low_bits).line * lines;
  by_lane<value> lanes;
  EACH(l, LW_QUAD) lanes.at[l] = found[first + (lines > 1 ? l : 0)];
  return lanes;
}

LW_INLINE void wait_for_group(const lw_norm_arguments& args, unsigned finished_stage) {
  if (args.stages < 2 * finished_stage) return;
  if (args.walk.splits == 1) {
    __syncthreads();
  } else {
    sync_cluster();
  }
}

// The sums of f_add_moments, about origin(channel). Each batch takes them in f32 about its own
// first value, which cannot be far off among so few, and moves them to the origin in double
// precision. So one pass is enough, whatever the mean.
template <class F, class Origin>
LW_INLINE totals<2> measure(const lw_norm_arguments& args, Origin origin) {
  const lw_operand& from = args.operands[LW_NORM_X];
  const by_lane<float> origins = for_lanes<F>(args.walk, origin);
  totals<2> own = {};
  each_batch<F>(args.walk, [&](const batch<F>& b, auto /*start*/) {
    values<F> x = load(args.walk, from, b);
    widen(from, b, x);
    EACH(l, LW_QUAD) {
      if (!b.has(0, l)) break;
      float sums[2] = {};
      float count = 1;
      EACH(p, F::kPacks) {
        if (p == 0 || !b.has(p, l)) continue;
        f_add_moments(x.at[0][l], x.at[p][l], sums);
        count++;
      }
      const double shift = static_cast<double>(x.at[0][l]) - origins.at[l];
      const double first = fma(shift, static_cast<double>(count), static_cast<double>(sums[0]));
      own.at[0][l] += first;
      own.at[1][l] += fma(shift, first + sums[0], static_cast<double>(sums[1]));
    }
  });
  return own;
}

// What goes into the activation, from x and the residual as loaded.
template <class F>
LW_INLINE values<F> normalize(const lw_norm_arguments& args, const batch<F>& b,
                              const by_lane<lw_coefficients>& lanes, values<F> x,
                              values<F> residual) {
  EACH(p, F::kPacks) EACH(l, LW_QUAD) {
    const lw_coefficients& c = lanes.at[l];
    x.at[p][l] = f_normalize(c.centre, c.gain, c.offset, x.at[p][l]);
  }
  if (!F::kGeneral || args.operands[LW_NORM_RESIDUAL].data == nullptr) return x;
  widen(args.operands[LW_NORM_RESIDUAL], b, residual);
  EACH(p, F::kPacks) EACH(l, LW_QUAD) x.at[p][l] = f_add(x.at[p][l], residual.at[p][l]);
  return x;
}

template <class F>
LW_INLINE values<F> load_residual(const lw_norm_arguments& args, const batch<F>& b) {
  const lw_operand& from = args.operands[LW_NORM_RESIDUAL];
  return F::kGeneral && from.data != nullptr ? load(args.walk, from, b) : values<F>{};
}

template <class F>
LW_INLINE bool activates(const lw_norm_arguments& args) {
  return F::kGeneral && args.activation.op > LW_IDENTITY;
}

template <class F>
__global__ void __launch_bounds__(LW_BLOCK_THREADS, LW_RESIDENT_BLOCKS)
    batch_norm(const __grid_constant__ lw_norm_arguments args) {
  const lw_walk& walk = args.walk;
  const lw_operand& from = args.operands[LW_NORM_X];
  if (args.stages & LW_MEASURE) {
    const auto origin = [&](auto i) { return load_first<F>(walk, from, i); };
    each_total<F>(walk, args.partial, measure<F>(args, origin), [&](auto i, double* sums) {
      channel c = read_channel(args.arrays, i);
      c.coefficients.centre = origin(i);
      finish_channel<from_moments>(args, i, c, sums);
    });
    wait_for_group(args, LW_MEASURE);
  }
  if (!(args.stages & LW_APPLY)) return;
  const auto lanes = for_lanes<F>(walk, [&](auto i) {
    return args.training ? args.states[i].coefficients : given_channel(args, i, false).coefficients;
  });
  each_batch<F>(walk, [&](const batch<F>& b, auto /*start*/) {
    values<F> x = load(walk, from, b);
    const values<F> residual = load_residual(args, b);
    widen(from, b, x);
    values<F> y = normalize(args, b, lanes, x, residual);
    const lw_activation& f = args.activation;
    EACH(p, F::kPacks) {
      if (!activates<F>(args) || !b.has(p)) break;
      set_quad(y, p, unary(f.op, get_quad(y, p), f.alpha, f.beta));
    }
    store(walk, args.operands[LW_NORM_RESULT], b, y);
  });
}

// One pass of the gradient. The first adds to the sums, and the last stores dx and dresidual; in
// inference they are the same.
template <class F>
LW_INLINE totals<2> sweep_gradient(const lw_norm_arguments& args,
                                   const by_lane<lw_coefficients>& lanes, bool is_first) {
  const lw_walk& walk = args.walk;
  const lw_operand* operands = args.operands;
  const bool needs_x = args.wants_sums || activates<F>(args);
  totals<2> own = {};
  each_batch<F>(walk, [&](const batch<F>& b, auto /*start*/) {
    values<F> x = needs_x ? load(walk, operands[LW_NORM_X], b) : values<F>{};
    values<F> dy = load(walk, operands[LW_NORM_DY], b);
    const values<F> residual = load_residual(args, b);
    widen(operands[LW_NORM_X], b, x);
    widen(operands[LW_NORM_DY], b, dy);
    if (activates<F>(args)) {
      const lw_activation& f = args.activation;
      const values<F> before = normalize(args, b, lanes, x, residual);
      EACH(p, F::kPacks) {
        if (!b.has(p)) break;
        set_quad(dy, p, gradient(f.op, get_quad(before, p), get_quad(dy, p), f.alpha, f.beta));
      }
    }
    if (is_first && args.wants_sums) {
      EACH(l, LW_QUAD) {
        float sums[2] = {};
        EACH(p, F::kPacks) {
          if (b.has(p, l)) f_add_gradient_sums(lanes.at[l].centre, x.at[p][l], dy.at[p][l], sums);
        }
        EACH(s, 2) own.at[s][l] += sums[s];
      }
    }
    if (is_first && args.training) return;
    if (F::kGeneral && operands[LW_NORM_DRESIDUAL].data != nullptr) {
      store(walk, operands[LW_NORM_DRESIDUAL], b, dy);
    }
    if (operands[LW_NORM_RESULT].data == nullptr) return;
    EACH(p, F::kPacks) EACH(l, LW_QUAD) {
      const lw_coefficients& c = lanes.at[l];
      float& d = dy.at[p][l];
      d = is_first ? f_mul(d, c.gain)
                   : f_training_gradient(c.centre, c.gain, c.slope, c.intercept, x.at[p][l], d);
    }
    store(walk, operands[LW_NORM_RESULT], b, dy);
  });
  return own;
}

// Finds what rounding took from the saved means, if any of the group's is coarse.
template <class F>
LW_INLINE void measure_saved_means(const lw_norm_arguments& args) {
  const lw_channels& arrays = args.arrays;
  bool is_coarse = false;
  each_line<F>(args.walk, [&](auto i, unsigned /*index*/) {
    is_coarse |= saved_mean_is_coarse(arrays.mean[i], arrays.spread[i]);
  });
  if (!__syncthreads_or(is_coarse)) return;
  each_total<F>(args.walk, args.partial, measure<F>(args, [&](auto i) { return arrays.mean[i]; }),
                [&](auto i, const double* sums) { args.states[i].deviation = sums[0]; });
  wait_for_group(args, LW_MEASURE);
}

template <class F>
__global__ void __launch_bounds__(LW_BLOCK_THREADS, LW_RESIDENT_BLOCKS)
    batch_norm_backward(const __grid_constant__ lw_norm_arguments args) {
  const lw_walk& walk = args.walk;
  if (args.stages & LW_MEASURE) measure_saved_means<F>(args);
  if (args.stages & LW_SUM_GRADIENTS) {
    const auto lanes = for_lanes<F>(
        walk, [&](auto i) { return given_channel(args, i, args.training).coefficients; });
    const totals<2> own = sweep_gradient<F>(args, lanes, true);
    if (!args.wants_sums) return;
    each_total<F>(walk, args.partial, own, [&](auto i, double* sums) {
      finish_channel<gradients>(args, i, given_channel(args, i, args.training), sums);
    });
    wait_for_group(args, LW_SUM_GRADIENTS);
  }
  if (!(args.stages & LW_APPLY)) return;
  sweep_gradient<F>(args, for_lanes<F>(walk, [&](auto i) { return args.states[i].coefficients; }),
                    false);
}

template <class F>
__global__ void empty_batch_norm(const __grid_constant__ lw_norm_arguments args) {
  for (typename F::index i = threadIdx.x; i < args.walk.lines; i += args.walk.threads) {
    channel c = read_channel(args.arrays, i);
    c.new_mean = c.mean;
    c.new_variance = c.spread;
    c.saved_invstd = inverse_deviation(0, args.arrays.epsilon);
    write_channel(args.arrays, i, c);
  }
}

#endif
