// The one loop behind every kernel. Its form and its function are constants wherever it is
// inlined, so each kernel keeps only the branches that apply to it.
#ifndef LW_KERNELS_LOOP_H
#define LW_KERNELS_LOOP_H

#include "base/integers.h"
#include "kernels/access.h"
#include "math/math.h"
#include "targets/target.h"

enum {
  MAX_GROUP = 4,                  // vectors per iteration
  CACHE_LINE = 64,                // bytes
  ALIGNING_PAYS = 16 * LW_LANES,  // columns from which a partial first vector is worth it
};

// Narrower vectors gain too little from prefetching to be worth its code.
#define OUTRUNS_MEMORY (LW_LANES >= 8)

// Slots are in the order coefficients, other inputs, stored outputs, sums.
typedef struct loop_form {
  int coefficients, inputs;  // `inputs` counts the coefficients too
  int outputs, sums;
  unsigned scalars;  // bit k: input k has one value per row
  bool down;         // a group is one vector from each of several rows, not several from one
  bool periodic;     // a group is one period of the coefficients and sums, which stay in registers
  bool may_clamp;
  bool is_short;  // its function, so that what a group leaves over deserves loops of its own
  int group;
  lw_dtype from, to;  // of the inputs and outputs that are not per channel
} loop_form;

// Writes its outputs and adds to its sums.
typedef void (*lane_function)(const vf* in, vf* out, vf* sums, const vf* parameters);

typedef struct loop_state {
  vf scalars[LW_STEP_SLOTS];
  vf parameters[LW_STEP_PARAMETERS];
  vf low, high;
  vf sums[LW_MAX_SUMS];
  vf period[MAX_GROUP][LW_STEP_SLOTS];  // by member and slot
  char* at[LW_STEP_SLOTS];
  ptrdiff_t pitch[LW_STEP_SLOTS];
  bool clamps, streams;
  int period_vectors;  // as lw_step's period, if the rows have been joined into one
} loop_state;

LW_INLINE lw_dtype slot_type(loop_form form, int k) {
  if (k < form.coefficients || k >= form.inputs + form.outputs) return LW_F32;
  return k < form.inputs ? form.from : form.to;
}

// Vector `member` of the next group.
LW_INLINE char* address(loop_form form, const loop_state* s, int k, int member) {
  const size_t size = lw_element_size(slot_type(form, k));
  return s->at[k] + member * (form.down ? s->pitch[k] : (ptrdiff_t)(LW_LANES * size));
}

LW_INLINE bool is_per_channel(loop_form form, int k) {
  return k < form.coefficients || k >= form.inputs + form.outputs;
}

LW_INLINE bool is_per_row(loop_form form, int k) {
  if (form.periodic) return is_per_channel(form, k);
  return k < form.inputs + form.outputs ? form.scalars >> k & 1 : !form.down;
}

LW_INLINE void move_on(loop_form form, loop_state* s, int rows, ptrdiff_t columns) {
  LW_UNROLL
  for (int k = 0; k < form.inputs + form.outputs + form.sums; k++) {
    const size_t size = is_per_row(form, k) ? 0 : lw_element_size(slot_type(form, k));
    s->at[k] += rows * s->pitch[k] + columns * (ptrdiff_t)size;
  }
}

// Asks for a later tile's memory while this one keeps the core busy: a group's worth of each tensor
// in turn, `rate` times in LW_LOOKAHEAD_UNIT groups.
LW_SHARED void look_ahead(lw_lookahead* ahead, size_t rate, size_t elements) {
  for (ahead->credit += rate; ahead->credit >= LW_LOOKAHEAD_UNIT;
       ahead->credit -= LW_LOOKAHEAD_UNIT) {
    lw_cursor* cursor = ahead->turn = ahead->turn->next;
    const uintptr_t at = cursor->at;
    cursor->at = at + elements * cursor->element_size;
    for (uintptr_t line = at; line < cursor->at; line += CACHE_LINE) LW_PREFETCH(line);
    if (LW_LIKELY(cursor->at < cursor->row_end)) continue;
    cursor->row_end += cursor->pitch;
    cursor->at = cursor->row_end - cursor->row_bytes;
  }
}

LW_INLINE void store_group(loop_form form, const loop_state* s, int first_member,
                           vf out[MAX_GROUP][2]) {
  const bool may_stream = LW_HAS_STREAM && lw_element_size(form.to) == sizeof(float);
  LW_UNROLL
  for (int k = 0; k < form.outputs; k++) {
    const int slot = form.inputs + k;
    if (lw_is_quantized(form.to) && form.group == 4 && !form.down) {
      store_four_quantized(form.to, address(form, s, slot, 0), out[0][k], out[1][k], out[2][k],
                           out[3][k]);
    } else if (form.to == LW_BF16 && form.group % 2 == 0) {
      LW_UNROLL
      for (int m = 0; m < form.group; m += 2) {
        v_store2_bf16((uint16_t*)address(form, s, slot, m),
                      (uint16_t*)address(form, s, slot, m + 1), out[m][k], out[m + 1][k]);
      }
    } else if (may_stream && LW_UNLIKELY(s->streams)) {
      LW_UNROLL
      for (int m = 0; m < form.group; m++) {
        v_stream((float*)address(form, s, slot, first_member + m), out[m][k]);
      }
    } else {
      LW_UNROLL
      for (int m = 0; m < form.group; m++) {
        store_whole(form.to, address(form, s, slot, first_member + m), out[m][k]);
      }
    }
  }
}

// Computes a whole group, or else the first `n` lanes of the one vector `first_member`.
LW_INLINE void compute(loop_form form, lane_function function, loop_state* s, bool whole,
                       int first_member, size_t n) {
  const int members = whole ? form.group : 1;
  vf in[MAX_GROUP][LW_STEP_SLOTS];
  vf out[MAX_GROUP][2];
  vf sums[LW_MAX_SUMS] = {v_splat(-0.0F), v_splat(-0.0F)};  // adding to -0 compiles to nothing
  LW_UNROLL
  for (int m = 0; m < members; m++) {
    LW_UNROLL
    for (int k = 0; k < form.inputs; k++) {
      const char* from = address(form, s, k, first_member + m);
      if (form.scalars >> k & 1) {
        in[m][k] = s->scalars[k];
      } else if (k < form.coefficients && form.periodic) {
        in[m][k] = s->period[m][k];
      } else if (k < form.coefficients && m > 0) {
        in[m][k] = in[0][k];
      } else {
        in[m][k] =
            whole ? load_whole(slot_type(form, k), from) : load_first(slot_type(form, k), from, n);
      }
    }
    function(in[m], out[m], form.periodic ? &s->period[m][form.inputs + form.outputs] : sums,
             s->parameters);
  }
  if (form.may_clamp && s->clamps) {
    LW_UNROLL
    for (int m = 0; m < members; m++) out[m][0] = f_clamp(out[m][0], s->low, s->high);
  }
  if (whole) {
    store_group(form, s, first_member, out);
  } else {
    LW_UNROLL
    for (int k = 0; k < form.outputs; k++) {
      store_first(form.to, address(form, s, form.inputs + k, first_member), out[0][k], n);
    }
  }
  LW_UNROLL
  for (int k = 0; k < form.sums; k++) {
    s->sums[k] = v_add(s->sums[k], whole ? sums[k] : v_keep_first(sums[k], n));
  }
}

// In the downward form, adds what a column's rows have summed to its total.
LW_INLINE void store_column_sums(loop_form form, loop_state* s) {
  if (!form.down) return;
  LW_UNROLL
  for (int k = 0; k < form.sums; k++) {
    float* total = (float*)address(form, s, form.inputs + form.outputs + k, 0);
    v_store(total, v_add(v_load(total), s->sums[k]));
  }
}

LW_INLINE void clear_sums(loop_state* s) { s->sums[0] = s->sums[1] = v_splat(-0.0F); }

// How many columns to take apart so that the stores after them are aligned. Sums forgo that, as
// it would tie their order to the address.
LW_INLINE size_t align_stores(loop_form form, loop_state* s, const lw_step* step, size_t columns) {
  s->streams = false;
  if (form.outputs == 0 || LW_LANES == 1) return 0;
  const size_t size = lw_element_size(form.to);
  const uintptr_t gap =
      form.sums == 0 && columns >= ALIGNING_PAYS ? 0 - (uintptr_t)s->at[form.inputs] : 0;
  if (size < sizeof(float) || LW_LIKELY(!step->streams)) return gap % (LW_LANES * size) / size;
  const size_t head = gap % CACHE_LINE;
  uintptr_t misalignment = 0;
  LW_UNROLL
  for (int k = form.inputs; k < form.inputs + form.outputs; k++) {
    misalignment |= ((uintptr_t)s->at[k] + head) | (form.down ? (uintptr_t)s->pitch[k] : 0);
  }
  s->streams = misalignment % CACHE_LINE == 0;
  return head / size;
}

// Computes the next `n` columns: a whole group, or one vector from each of `height` rows.
LW_INLINE void take_columns(loop_form form, lane_function function, loop_state* s, bool whole,
                            int height, size_t n) {
  if (form.down) clear_sums(s);
  for (int m = 0; m < height; m++) compute(form, function, s, whole, m, n);
  store_column_sums(form, s);
  move_on(form, s, 0, (ptrdiff_t)n);
}

// Takes whole vectors one at a time, and returns how many columns are left.
LW_INLINE size_t take_vectors(loop_form form, lane_function function, loop_state* s, int height,
                              size_t left) {
  form.group = 1;
  s->streams = false;
  for (; form.is_short && left >= LW_LANES; left -= LW_LANES)
    take_columns(form, function, s, true, height, LW_LANES);
  return left;
}

// Takes whole periods of `vectors` vectors, and returns how many columns are left.
LW_INLINE size_t take_periods(loop_form form, lane_function function, loop_state* s,
                              const lw_step* step, lw_lookahead* ahead, int vectors, size_t left) {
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
      if (OUTRUNS_MEMORY && LW_UNLIKELY(ahead != NULL))
        look_ahead(ahead, step->lookahead_rate, width);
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

// One row, or `height` rows in the downward form. The ragged ends share one copy of the function.
LW_INLINE void run_rows(loop_form form, lane_function function, loop_state* s, const lw_step* step,
                        lw_lookahead* ahead, int height, size_t columns) {
  const size_t width = (size_t)LW_LANES * (form.down ? 1 : form.group);
  const bool sums_rows = form.sums > 0 && !form.down;
  const bool may_be_ragged = LW_LANES * form.group > 1;
  vf totals[LW_MAX_SUMS] = {v_splat(0), v_splat(0)};
  clear_sums(s);
  size_t ragged = align_stores(form, s, step, columns);
  size_t left = columns - ragged;
  if (form.down && height < form.group && s->period_vectors == 0) {
    ragged = take_vectors(form, function, s, height, columns);
    left = 0;
  }
  for (;;) {
    while (may_be_ragged && ragged > 0) {
      const size_t n = lw_min(ragged, LW_LANES);
      take_columns(form, function, s, false, height, n);
      ragged -= n;
    }
    if (form.down && s->period_vectors != 0 && left > 0) {
      ragged = s->period_vectors == 4 ? take_periods(form, function, s, step, ahead, 4, left)
                                      : take_periods(form, function, s, step, ahead, 3, left);
      left = 0;
      continue;
    }
    const size_t stop = sums_rows && left > LW_SUM_RUN * width ? left - LW_SUM_RUN * width : 0;
    for (; left >= stop + width; left -= width) {
      if (OUTRUNS_MEMORY && LW_UNLIKELY(ahead != NULL))
        look_ahead(ahead, step->lookahead_rate, (size_t)form.group * LW_LANES);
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
  if (form.down) return;
  LW_UNROLL
  for (int k = 0; k < form.sums; k++)
    *(float*)s->at[form.inputs + form.outputs + k] += v_sum(s->sums[k]);
}

// A group's rows are far apart, so that each walks its own part of memory in order. Neighbouring
// rows would share pages, and confuse the hardware's prefetcher.
LW_INLINE void run_down(loop_form form, lane_function function, loop_state* s, const lw_step* step,
                        lw_lookahead* ahead, bool rows_share, size_t rows, size_t columns) {
  const size_t group = (size_t)form.group;
  const ptrdiff_t spacing = rows_share && rows >= group ? (ptrdiff_t)(rows / group) : 1;
  ptrdiff_t next_row[LW_STEP_SLOTS];
  LW_UNROLL
  for (int k = 0; k < form.inputs + form.outputs + form.sums; k++) {
    next_row[k] = s->pitch[k];
    s->pitch[k] *= spacing;
  }
  for (;;) {
    const size_t height = rows_share ? lw_min(rows, group) : 1;
    run_rows(form, function, s, step, ahead, (int)height, columns);
    if (rows == height) return;
    const bool is_last_group = rows_share && rows < 2 * group;
    move_on(form, s, is_last_group ? form.group - 1 : 0, -(ptrdiff_t)columns);
    LW_UNROLL
    for (int k = 0; k < form.inputs + form.outputs + form.sums; k++) {
      s->at[k] += next_row[k];
      if (is_last_group) s->pitch[k] = next_row[k];
    }
    rows -= height;
  }
}

LW_INLINE void run_loop(loop_form form, lane_function function, const lw_step* step,
                        const lw_rows* slots, size_t rows, size_t columns) {
  const int stored_end = form.inputs + form.outputs;
  const int slot_count = stored_end + form.sums;
  loop_state s;
  bool rows_share = form.down;
  bool rows_join = form.down && LW_LANES > 1 && form.from == LW_F32;
  LW_UNROLL
  for (int k = 0; k < slot_count; k++) {
    s.at[k] = slots[step->slot[k]].data;
    s.pitch[k] = slots[step->slot[k]].pitch;
    if (is_per_channel(form, k)) {
      rows_share &= s.pitch[k] == 0;
    } else {
      rows_join &= (size_t)s.pitch[k] == columns * lw_element_size(slot_type(form, k));
    }
  }
  s.period_vectors = rows_join ? step->period : 0;
  if (s.period_vectors != 0) {
    columns *= rows;
    rows = 1;
  }
  LW_UNROLL
  for (int k = 0; k < LW_STEP_PARAMETERS; k++) s.parameters[k] = v_splat(step->parameters[k]);
  s.clamps = step->clamps;
  s.low = v_splat(step->low);
  s.high = v_splat(step->high);
  lw_lookahead* ahead = step->lookahead != 0 ? (lw_lookahead*)slots[step->lookahead].data : NULL;
  // The order of a sum may depend on the shape alone.
  const bool has_short_rows = form.is_short && !form.down && columns < ALIGNING_PAYS &&
                              (form.sums > 0 || (!step->streams && ahead == NULL));
  while (has_short_rows) {
    start_row(form, &s);
    run_short_row(form, function, &s, columns);
    end_row(form, &s);
    if (--rows == 0) return;
    move_on(form, &s, 1, -(ptrdiff_t)columns);
  }
  if (form.down) {
    run_down(form, function, &s, step, ahead, rows_share, rows, columns);
    return;
  }
  for (;;) {
    start_row(form, &s);
    run_rows(form, function, &s, step, ahead, 1, columns);
    end_row(form, &s);
    if (rows == 1) return;
    move_on(form, &s, 1, -(ptrdiff_t)columns);
    rows--;  // last, or clang merges this loop with move_on's and unrolls neither
  }
}

#endif
