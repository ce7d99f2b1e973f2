// The one loop behind every kernel: along rows, or down them for per-column coefficients.
#ifndef LW_KERNELS_LOOP_H
#define LW_KERNELS_LOOP_H

#include "kernels/down.h"
#include "kernels/group.h"

LW_INLINE void run_row(loop_form form, lane_function function, loop_state* s, const lw_step* step,
                       size_t columns) {
  const size_t width = (size_t)LW_LANES * form.group;
  vf totals[LW_MAX_SUMS] = {v_splat(0), v_splat(0)};
  clear_sums(s);
  size_t ragged = align_stores(form, s, step, columns);
  size_t left = columns - ragged;
  for (;;) {
    take_ragged(form, function, s, 1, ragged);
    ragged = 0;
    const size_t stop = form.sums > 0 && left > LW_SUM_RUN * width ? left - LW_SUM_RUN * width : 0;
    for (; left >= stop + width; left -= width) {
      look_ahead_if_asked(form, s, step);
      take_columns(form, function, s, true, 1, width);
    }
    if (left == 0) break;
    if (stop == 0) {
      ragged = left;
      left = 0;
      continue;
    }
    LW_UNROLL
    for (int k = 0; k < form.sums; k++) totals[k] = v_add(totals[k], s->sums[k]);
    clear_sums(s);
  }
  LW_UNROLL
  for (int k = 0; k < form.sums; k++) s->sums[k] = v_add(totals[k], s->sums[k]);
}

// A row too short to repay aligning and grouping.
LW_INLINE void run_short_row(loop_form form, lane_function function, loop_state* s,
                             size_t columns) {
  clear_sums(s);
  const size_t left = take_vectors(form, function, s, 1, columns);
  if (left > 0) take_columns(form, function, s, false, 1, left);
}

LW_INLINE void start_row(loop_form form, loop_state* s) {
  LW_UNROLL
  for (int k = 0; k < form.inputs; k++) {
    if (form.scalars >> k & 1) s->scalars[k] = load_repeated(slot_type(form, k), s->at[k]);
  }
}

LW_INLINE void end_row(loop_form form, const loop_state* s) {
  LW_UNROLL
  for (int k = 0; k < form.sums; k++)
    *(float*)s->at[form.inputs + form.outputs + k] += v_sum(s->sums[k]);
}

LW_INLINE void run_loop(loop_form form, lane_function function, const lw_step* step,
                        const lw_rows* slots, size_t rows, size_t columns) {
  loop_state s;
  LW_UNROLL
  for (int k = 0; k < form.inputs + form.outputs + form.sums; k++) {
    s.at[k] = slots[step->slot[k]].data;
    s.pitch[k] = slots[step->slot[k]].pitch;
  }
  LW_UNROLL
  for (int k = 0; k < LW_STEP_PARAMETERS; k++) s.parameters[k] = v_splat(step->parameters[k]);
  s.clamps = step->clamps;
  s.low = v_splat(step->low);
  s.high = v_splat(step->high);
  s.ahead = step->lookahead != 0 ? (lw_lookahead*)slots[step->lookahead].data : NULL;
  if (form.down) {
    run_down(form, function, &s, step, rows, columns);
    return;
  }
  // The order of a sum may depend on the shape alone.
  const bool has_short_rows = form.is_short && columns < ALIGNING_PAYS &&
                              (form.sums > 0 || (!step->streams && s.ahead == NULL));
  while (has_short_rows) {
    start_row(form, &s);
    run_short_row(form, function, &s, columns);
    end_row(form, &s);
    if (--rows == 0) return;
    move_on(form, &s, 1, -(ptrdiff_t)columns);
  }
  for (;;) {
    start_row(form, &s);
    run_row(form, function, &s, step, columns);
    end_row(form, &s);
    if (rows == 1) return;
    move_on(form, &s, 1, -(ptrdiff_t)columns);
    rows--;  // last, or clang merges this loop with move_on's and unrolls neither
  }
}

#endif
