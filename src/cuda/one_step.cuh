// A program of one step, or of a binary step and an activation, in registers.
#ifndef LW_CUDA_ONE_STEP_CUH
#define LW_CUDA_ONE_STEP_CUH

#include "cuda/functions.cuh"

// The results replace the first inputs.
template <lw_step_kind kKind>
LW_INLINE void compute(const lw_step_arguments& args, quad* x) {
  const lw_cuda_step& step = args.step;
  const lw_cuda_step& then = args.activation;
  if constexpr (kKind == LW_STEP_UNARY) {
    x[0] = unary(step.function, x[0], step.alpha, step.beta);
  } else if constexpr (kKind == LW_STEP_GRADIENT) {
    x[0] = gradient(step.function, x[0], x[1], step.alpha, step.beta);
  } else if constexpr (kKind == LW_STEP_BINARY) {
    x[0] = binary(step.function, x[0], x[1]);
    if (then.function != LW_NO_ACTIVATION) x[0] = unary(then.function, x[0], then.alpha, then.beta);
  } else {
    const quad_pair both = binary_gradient(step.function, x[0], x[1], x[2]);
    x[0] = both.a;
    x[1] = both.b;
  }
}

template <class F, lw_step_kind kKind>
__global__ void __launch_bounds__(LW_BLOCK_THREADS, kKind == LW_STEP_UNARY ? 4 : 3)
    map_one_step(const __grid_constant__ lw_step_arguments args) {
  constexpr int kOutputs = kKind == LW_STEP_BINARY_GRADIENT ? 2 : 1;
  constexpr int kInputs = kKind == LW_STEP_UNARY ? 1 : kOutputs + 1;
  each_batch<F>(args.walk, [&](const batch<F>& b, auto /*start*/) {
    values<F> v[kInputs];
    EACH(i, kInputs) v[i] = load(args.walk, args.operands[i], b);
    EACH(i, kInputs) widen(args.operands[i], b, v[i]);
    EACH(q, F::kPacks * F::kLanes / LW_QUAD) {
      if (!b.has(q * LW_QUAD / F::kLanes)) break;
      quad x[kInputs];
      EACH(i, kInputs) x[i] = get_quad(v[i], q);
      compute<kKind>(args, x);
      EACH(i, kOutputs) set_quad(v[i], q, x[i]);
    }
    EACH(i, kOutputs) store(args.walk, args.operands[kInputs + i], b, v[i]);
  });
}

#endif
