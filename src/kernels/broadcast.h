// Broadcasting within an L1 buffer, and its inverse. They let the loop run on full vectors
// however short the tensors' inner dimensions are.
#ifndef LW_KERNELS_BROADCAST_H
#define LW_KERNELS_BROADCAST_H

#include "base/integers.h"
#include "targets/target.h"

// floor(x / by), for small whole numbers.
LW_INLINE vf quotient(vf x, size_t by) {
  const vf inverse = v_splat(1 / (float)(int)by);
  return v_from_int(v_to_int(v_fma(v_add(x, v_splat(0.5F)), inverse, v_splat(-0.5F))));
}

// Where each of the first LW_LANES spread values comes from.
LW_INLINE vi spread_lanes(size_t repeats, size_t inner) {
  const vf lane = v_iota();
  const vf skipped = v_sub(quotient(lane, inner), quotient(lane, repeats * inner));
  return v_to_int(v_fnma(skipped, v_splat((float)(int)inner), lane));
}

// Spreads whole vectors of single values, and returns how many values that was. With few lanes,
// overlapping stores would take a load and a permutation for nearly each of them.
LW_INLINE size_t repeat_each(float* to, const float* from, size_t count, size_t repeats) {
  const size_t whole = count / LW_LANES * LW_LANES;
  LW_UNROLL_BY(2)
  for (const float* end = from + whole; from != end; from += LW_LANES, to += repeats * LW_LANES) {
    const vf x = v_load(from);
#if LW_HAS_INTERLEAVE
    v_store_interleaved(to, repeats, (const vf[4]){x, x, x, x});
#else
    LW_UNROLL
    for (size_t first = 0; first < repeats * LW_LANES; first += LW_LANES) {
      const vf places = v_add(v_iota(), v_splat((float)(int)first));
      v_store(to + first, v_permute(x, v_to_int(quotient(places, repeats))));
    }
#endif
  }
  return whole;
}

// Stores overlap: each is a whole vector, and the next starts where its useful part ends.
static void spread(float* to, const float* from, size_t outer, size_t repeats, size_t inner) {
  const size_t period = repeats * inner;
  const float* const end = from + outer * inner;
  if (LW_LANES == 4 && inner == 1) {
    const size_t moved = repeats == 2   ? repeat_each(to, from, outer, 2)
                         : repeats == 3 ? repeat_each(to, from, outer, 3)
                         : repeats == 4 ? repeat_each(to, from, outer, 4)
                                        : 0;
    from += moved;
    to += moved * repeats;
  }
  if (inner > LW_LANES) {
    const size_t whole = (inner - 1) / LW_LANES * LW_LANES;
    for (; from < end; from += inner, to += period) {
      const vf last = v_load_partial(from + whole, inner - whole);
      for (size_t r = 0; r < period; r += inner) {
        for (size_t i = 0; i < whole; i += LW_LANES) v_store(to + r + i, v_load(from + i));
        v_store(to + r + whole, last);
      }
    }
    return;
  }
  if (inner == 1 && 2 * period > LW_LANES) {
    for (; from < end; from++, to += period) {
      const vf x = v_splat(*from);
      v_store(to, x);
      for (size_t i = LW_LANES; i < period; i += LW_LANES) v_store(to + i, x);
    }
    return;
  }
  const vi lanes = spread_lanes(repeats, inner);
  if (period <= LW_LANES) {
    const size_t groups = LW_LANES / period;
    for (; end - from >= LW_LANES; from += groups * inner, to += groups * period) {
      v_store(to, v_permute(v_load(from), lanes));
    }
    for (; from < end; from += groups * inner, to += groups * period) {
      v_store(to, v_permute(v_load_partial(from, (size_t)(end - from)), lanes));
    }
    return;
  }
  const size_t useful = LW_LANES / inner * inner;
  for (; from < end; from += inner, to += period) {
    const vf x = v_permute(v_load_partial(from, inner), lanes);
    for (size_t i = 0; i < period; i += useful) v_store(to + i, x);
  }
}

// to[i] = a[i] + b[i]; `to` is not above `a`.
LW_INLINE void add_runs(float* to, const float* a, const float* b, size_t count) {
  size_t i = 0;
  for (; i + LW_LANES <= count; i += LW_LANES) v_store(to + i, v_add(v_load(a + i), v_load(b + i)));
  if (i < count) v_store_partial(to + i, v_add(v_load(a + i), v_load(b + i)), count - i);
}

// Adds the second half of the repeats onto the first, until no more than `most` are left.
LW_INLINE size_t halve(float* values, size_t repeats, size_t inner, size_t most) {
  while (repeats > most) {
    const size_t moved = repeats / 2;
    repeats -= moved;
    add_runs(values, values, values + repeats * inner, moved * inner);
  }
  return repeats;
}

static void fold(float* values, size_t outer, size_t repeats, size_t inner) {
  if (inner > 1) {
    for (size_t i = 0; i < outer; i++) {
      float* group = values + i * repeats * inner;
      halve(group, repeats, inner, 2);
      add_runs(values + i * inner, group, group + inner, inner);
    }
    return;
  }
  for (; repeats % 2 == 0; repeats /= 2) {
    for (size_t i = 0; 2 * i < outer * repeats; i += LW_LANES) {
      v_store(values + i, v_add_pairs(v_load(values + 2 * i), v_load(values + 2 * i + LW_LANES)));
    }
  }
  for (size_t i = 0; repeats > 1 && i < outer; i++) {
    float* group = values + i * repeats;
    const size_t left = halve(group, repeats, 1, (size_t)8 * LW_LANES);
    vf sum = v_keep_first(v_load(group), lw_min(left, LW_LANES));
    for (size_t r = LW_LANES; r < left; r += LW_LANES) {
      sum = v_add(sum, v_keep_first(v_load(group + r), lw_min(left - r, LW_LANES)));
    }
    values[i] = v_sum(sum);
  }
}

static void accumulate(double* restrict totals, const float* restrict values, size_t count) {
  for (size_t i = 0; i < count; i++) totals[i] += values[i];
}

#endif
