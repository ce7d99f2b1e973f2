// Any program: chains, summed gradients, transposes and 64-bit indices. Each thread keeps its slots
// in shared memory, where a step can name them at run time.
#ifndef LW_CUDA_INTERPRETER_CUH
#define LW_CUDA_INTERPRETER_CUH

#include "cuda/functions.cuh"
#include "cuda/sums.cuh"

// The exclusive or spreads a transposing warp's writes over the banks.
LW_INLINE quad& slot_of(const lw_program_arguments& args, unsigned slot, unsigned pack,
                        unsigned thread = threadIdx.x) {
  const unsigned column = thread ^ (thread >> 3 & 7);
  return static_cast<quad*>(
      shared_memory())[(slot * args.packs + pack) * args.walk.threads + column];
}

// Hands each value, which this thread loaded as one of a warp across the lines, to its owner.
template <class F>
LW_INLINE void hand_over(const lw_program_arguments& args, unsigned slot, const values<F>& v) {
  const seat at = seat_of(args.walk, 0);
  const bool along = args.walk.packing == LW_ALONG;
  EACH(p, F::kPacks) EACH(l, LW_QUAD) {
    if (p >= args.packs) break;
    const unsigned position = at.position + l * at.positions;
    const unsigned owner = at.line * at.positions + (along ? position / LW_QUAD : at.position);
    slot_of(args, slot, p, owner).at[along ? position % LW_QUAD : l] = v.at[p][l];
  }
}

template <class F>
LW_INLINE void load_inputs(const lw_program_arguments& args, const batch<F>& own,
                           typename F::index start) {
  constexpr int kTogether = 3;
  const auto batch_for = [&](const lw_operand& from) {
    return from.is_transposed ? batch_at<F>(args.walk, seat_of(args.walk, 0), LW_SPACED, start)
                              : own;
  };
  for (int first = 0; first < args.inputs; first += kTogether) {
    const lw_operand* from = &args.operands[first];
    values<F> v[kTogether];
    EACH(i, kTogether) {
      if (first + i < args.inputs) v[i] = load(args.walk, from[i], batch_for(from[i]));
    }
    EACH(i, kTogether) {
      if (first + i >= args.inputs) break;
      widen(from[i], own, v[i]);
      if (from[i].is_transposed) {
        hand_over(args, first + i, v[i]);
        continue;
      }
      EACH(p, F::kPacks) {
        if (own.has(p)) slot_of(args, first + i, p) = get_quad(v[i], p);
      }
    }
  }
}

LW_INLINE void run_step(const lw_program_arguments& args, const lw_cuda_step& step, int pack) {
  const auto slot = [&](int i) -> quad& { return slot_of(args, step.slot[i], pack); };
  const auto input = [&](int i) -> quad {
    if (step.slot[i] < LW_FIRST_CONSTANT) return slot(i);
    const float constant = args.constants[step.slot[i] - LW_FIRST_CONSTANT];
    return {{constant, constant, constant, constant}};
  };
  const quad a = input(0);
  if (step.kind == LW_STEP_UNARY) {
    slot(1) = unary(step.function, a, step.alpha, step.beta);
  } else if (step.kind == LW_STEP_BINARY) {
    slot(2) = binary(step.function, a, input(1));
  } else if (step.kind == LW_STEP_GRADIENT) {
    slot(2) = gradient(step.function, a, slot(1), step.alpha, step.beta);
  } else {
    const quad_pair both = binary_gradient(step.function, a, slot(1), slot(2));
    slot(3) = both.a;
    slot(4) = both.b;
  }
}

template <class F>
LW_INLINE values<F> read_slot(const lw_program_arguments& args, unsigned slot, const batch<F>& b) {
  values<F> v = {};
  EACH(p, F::kPacks) {
    if (b.has(p)) set_quad(v, p, slot_of(args, slot, p));
  }
  return v;
}

// Only the general kernel takes a sum.
template <class F>
__global__ void __launch_bounds__(LW_BLOCK_THREADS, F::kGeneral ? LW_RESIDENT_BLOCKS : 3)
    interpret(const __grid_constant__ lw_program_arguments args) {
  const lw_walk& walk = args.walk;
  const int sum_slot = args.inputs + args.outputs;
  const bool has_sum = F::kGeneral && args.has_sum;
  totals<1> own = {};
  each_batch<F>(walk, [&](const batch<F>& b, auto start) {
    load_inputs(args, b, start);
    if (args.transposes) __syncthreads();
    LW_NO_UNROLL
    for (int p = 0; b.has(p); p++) {
      for (int s = 0; s < args.step_count; s++) run_step(args, args.steps[s], p);
    }
    for (int t = args.inputs; t < sum_slot; t++) {
      store(walk, args.operands[t], b, read_slot(args, t, b));
    }
    if (args.transposes) __syncthreads();
    if (!has_sum) return;
    const values<F> terms = read_slot(args, sum_slot, b);
    EACH(l, LW_QUAD) {
      float sum = 0;
      EACH(p, F::kPacks) sum += b.has(p, l) ? terms.at[p][l] : 0;
      own.at[0][l] += sum;
    }
  });
  if (!has_sum) return;
  each_total<F>(walk, args.partial, own, [&](auto line, const double* sums) {
    store_first<F>(walk, args.operands[sum_slot], line, static_cast<float>(sums[0]));
  });
}

#endif
