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

// Stores overlap: each is a whole vector, and the next starts where its useful part ends.
static void spread(float* to, const float* from, size_t outer, size_t repeats, size_t inner) {
  const size_t period = repeats * inner;
  const float* const end = from + outer * inner;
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
    const vf x = inner == 1 ? v_splat(*from) : v_permute(v_load_partial(from, inner), lanes);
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
