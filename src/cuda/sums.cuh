// Adds up the threads' totals for each line, in double precision and in an order that the walk
// alone decides.
#ifndef LW_CUDA_SUMS_CUH
#define LW_CUDA_SUMS_CUH

#include "cuda/access.cuh"

// A thread's own, by lane. It adds to them once per batch, so f32 sums stay short.
template <int kSums>
struct totals {
  double at[kSums][LW_QUAD];
};

LW_INLINE double& shared_total(int sum, unsigned lane, unsigned thread) {
  return static_cast<double*>(shared_memory())[(sum * LW_QUAD + lane) * LW_BLOCK_THREADS + thread];
}

// Leaves each line's totals in shared memory, at its first thread.
template <int kSums>
LW_INLINE void add_within_block(const lw_walk& walk, totals<kSums> own) {
  const unsigned lanes = lines_per_thread(walk);
  const unsigned thread = threadIdx.x;
  __syncthreads();
  EACH(s, kSums) {
    double* sum = own.at[s];
    if (lanes == 1) sum[0] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    EACH(l, LW_QUAD) shared_total(s, l, thread) = sum[l];
  }
  __syncthreads();
  const unsigned line_mask = ((1U << walk.line_bits) - 1) << walk.low_bits;
  LW_NO_UNROLL
  for (unsigned bit = walk.threads / 2; bit > 0; bit /= 2) {
    if ((bit & line_mask) != 0) continue;
    if ((thread & ~line_mask) < bit) {
      EACH(s, kSums) EACH(l, LW_QUAD) {
        if (l == 0 || lanes > 1) shared_total(s, l, thread) += shared_total(s, l, thread | bit);
      }
    }
    __syncthreads();
  }
}

// Calls visit(line, its sums) once for each of the block's lines, after add_within_block.
template <class F, int kSums, class Visit>
LW_INLINE void each_block_total(const lw_walk& walk, Visit visit) {
  const unsigned lanes = lines_per_thread(walk);
  each_line<F>(walk, [&](auto line, unsigned i) {
    double sums[kSums];
    EACH(s, kSums) sums[s] = shared_total(s, i % lanes, i / lanes << walk.low_bits);
    visit(line, sums);
  });
}

// Whether every other block of the group has been here. The counter wraps back to zero.
LW_INLINE bool is_last_to_finish(const lw_walk& walk, const lw_partial_sums& partial) {
  __threadfence();
  __syncthreads();
  const unsigned others = walk.splits - 1;
  const bool is_last = __syncthreads_or(threadIdx.x == 0 &&
                                        atomicInc(&partial.finished[blockIdx.x], others) == others);
  __threadfence();
  return is_last;
}

// Calls visit(line, its sums) once for each line of the group, when all its threads have come here.
template <class F, int kSums, class Visit>
LW_INLINE void each_total(const lw_walk& walk, const lw_partial_sums& partial, totals<kSums> own,
                          Visit visit) {
  add_within_block(walk, own);
  if (walk.splits > 1) {
    const auto partial_sum = [&](unsigned split, int sum, typename F::index line) {
      return &partial.sums[(split * LW_MAX_SUMS + sum) * walk.lines + line];
    };
    each_block_total<F, kSums>(walk, [&](auto line, const double* sums) {
      EACH(s, kSums) * partial_sum(blockIdx.y, s, line) = sums[s];
    });
    if (!is_last_to_finish(walk, partial)) return;
    const seat at = seat_of(walk, walk.low_bits);
    const auto line = first_line<F>(walk, at.line);
    const unsigned splits = line < walk.lines ? walk.splits : 0;
    const auto gather = [&](int lanes) {
      own = {};
      for (unsigned split = at.position; split < splits; split += at.positions) {
        EACH(s, kSums) EACH(l, lanes) own.at[s][l] += __ldcg(partial_sum(split, s, line + l));
      }
    };
    // With the lanes a constant, all the loads of a turn are in flight together.
    walk.packing == LW_ACROSS ? gather(LW_QUAD) : gather(1);
    add_within_block(walk, own);
  }
  each_block_total<F, kSums>(walk, visit);
}

#endif
