// What a kernel does to one group of vectors. Its form and its function are constants wherever it
// is inlined, so each kernel keeps only the branches that apply to it.
#ifndef LW_KERNELS_GROUP_H
#define LW_KERNELS_GROUP_H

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
  bool may_repeat;   // in the downward form, has a periodic one too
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
  lw_lookahead* ahead;
  bool clamps, streams;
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

LW_INLINE void look_ahead_if_asked(loop_form form, const loop_state* s, const lw_step* step) {
  if (OUTRUNS_MEMORY && LW_UNLIKELY(s->ahead != NULL)) {
    look_ahead(s->ahead, step->lookahead_rate, (size_t)form.group * LW_LANES);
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

// A row's head before its first group, or its tail. Both share one copy of the function.
LW_INLINE void take_ragged(loop_form form, lane_function function, loop_state* s, int height,
                           size_t columns) {
  while (LW_LANES * form.group > 1 && columns > 0) {
    const size_t n = lw_min(columns, LW_LANES);
    take_columns(form, function, s, false, height, n);
    columns -= n;
  }
}

#endif
