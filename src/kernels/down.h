// The loop of steps whose coefficients and sums are per column. A band of rows shares each load of
// them; or, if they repeat within a few vectors, they stay in registers.
#ifndef LW_KERNELS_DOWN_H
#define LW_KERNELS_DOWN_H

#include "kernels/group.h"

// Takes whole periods of `vectors` vectors, and returns how many columns are left.
LW_INLINE size_t take_periods(loop_form form, lane_function function, loop_state* s,
                              const lw_step* step, int vectors, size_t left) {
  form.down = false;
  form.periodic = true;
  form.group = vectors;
  const size_t width = (size_t)vectors * LW_LANES;
  const int first_sum = form.inputs + form.outputs;
  while (left >= width) {
    LW_UNROLL
    for (int m = 0; m < vectors; m++) {
      LW_UNROLL
      for (int k = 0; k < first_sum + form.sums; k++) {
        s->period[m][k] =
            k < form.coefficients ? v_load((float*)address(form, s, k, m)) : v_splat(0);
      }
    }
    const size_t stop = form.sums > 0 && left > LW_SUM_RUN * width ? left - LW_SUM_RUN * width : 0;
    do {
      look_ahead_if_asked(form, s, step);
      take_columns(form, function, s, true, 1, width);
      left -= width;
    } while (left >= stop + width);
    LW_UNROLL
    for (int m = 0; m < vectors; m++) {
      LW_UNROLL
      for (int k = first_sum; k < first_sum + form.sums; k++) {
        float* total = (float*)address(form, s, k, m);
        v_store(total, v_add(v_load(total), s->period[m][k]));
      }
    }
  }
  return left;
}

// `height` rows, or one that has a `period` as in lw_step.
LW_INLINE void run_band(loop_form form, lane_function function, loop_state* s, const lw_step* step,
                        int height, int period, size_t columns) {
  clear_sums(s);
  size_t ragged = align_stores(form, s, step, columns);
  size_t left = columns - ragged;
  if (height < form.group && period == 0) {
    ragged = take_vectors(form, function, s, height, columns);
    left = 0;
  }
  for (;;) {
    take_ragged(form, function, s, height, ragged);
    if (left == 0) return;
    if (period != 0) {
      left = period == 4 * LW_LANES ? take_periods(form, function, s, step, 4, left)
                                    : take_periods(form, function, s, step, 3, left);
    } else {
      for (; left >= LW_LANES; left -= LW_LANES) {
        look_ahead_if_asked(form, s, step);
        take_columns(form, function, s, true, 1, LW_LANES);
      }
    }
    ragged = left;
    left = 0;
  }
}

// A band's rows are far apart, so that each walks its own part of memory in order. Neighbouring
// rows would share pages, and confuse the hardware's prefetcher; they are taken only under a
// look-ahead.
LW_INLINE void run_down(loop_form form, lane_function function, loop_state* s, const lw_step* step,
                        size_t rows, size_t columns) {
  const int slots = form.inputs + form.outputs + form.sums;
  const size_t group = (size_t)form.group;
  bool rows_share = true;
  bool rows_join =
      form.may_repeat && (step->period == 3 * LW_LANES || step->period == 4 * LW_LANES);
  LW_UNROLL
  for (int k = 0; k < slots; k++) {
    if (is_per_channel(form, k)) {
      rows_share &= s->pitch[k] == 0;
    } else {
      rows_join &= (size_t)s->pitch[k] == columns * sizeof(float);
    }
  }
  const int period = rows_join ? step->period : 0;
  if (period != 0) {
    columns *= rows;
    rows = 1;
  }
  const bool side_by_side = form.sums == 0 && s->ahead != NULL;
  const ptrdiff_t spacing =
      rows_share && !side_by_side && rows >= group ? (ptrdiff_t)(rows / group) : 1;
  ptrdiff_t next_row[LW_STEP_SLOTS];
  LW_UNROLL
  for (int k = 0; k < slots; k++) {
    next_row[k] = s->pitch[k];
    s->pitch[k] *= spacing;
  }
  for (;;) {
    const size_t height = rows_share ? lw_min(rows, group) : 1;
    run_band(form, function, s, step, (int)height, period, columns);
    if (rows == height) return;
    const bool skips_band = rows_share && (side_by_side || rows < 2 * group);
    move_on(form, s, skips_band ? form.group - 1 : 0, -(ptrdiff_t)columns);
    LW_UNROLL
    for (int k = 0; k < slots; k++) {
      s->at[k] += next_row[k];
      if (skips_band) s->pitch[k] = next_row[k];
    }
    rows -= height;
  }
}

#endif
