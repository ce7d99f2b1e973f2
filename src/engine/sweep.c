#include "engine/sweep.h"

#include <string.h>

#include "base/compiler.h"
#include "base/integers.h"
#include "engine/lookahead.h"
#include "engine/stage.h"

// `rows` rows, each over `span` steps of the tiling's inner dimension.
typedef struct extent {
  size_t span, rows;
} extent;

typedef struct sweep {
  const lw_schedule* schedule;
  lw_phase phase;
  size_t position[LW_NEST_RANK];
  char* corner[LW_MAX_TENSORS];  // of the current tile
  // What an input's buffer holds, so that a tensor that repeats is staged once.
  const char* held[LW_MAX_TENSORS];
  extent held_extent[LW_MAX_TENSORS];
  extent summed;  // the largest tile since the sums were last flushed
  size_t depth;   // additions to each of them since then
  float* scratch;
  unsigned prefetched;
  lw_lookahead lookahead;
  lw_cursor cursors[LW_MAX_TENSORS];
  lw_rows slots[LW_MAX_SLOTS + 1];  // the last in use points to the lookahead
} sweep;

static bool has(unsigned mask, size_t t) { return mask >> t & 1; }

// A tensor that is the same in every row is staged for one. Sums of whole rows have one each.
static bool has_one_row(const lw_tiling* tiling, size_t t) {
  return tiling->pitch[t] == 0 && !has(tiling->sums & tiling->scalars, t);
}

static void describe(const lw_schedule* schedule, size_t t, char* corner, extent tile,
                     lw_box* box) {
  const lw_nest* nest = &schedule->pass->nest;
  const lw_tiling* tiling = &schedule->tiling;
  box->data = corner;
  box->format = schedule->pass->program.formats[t];
  box->rank = 0;
  if (!has(tiling->scalars, t)) {
    for (size_t d = 0; d < tiling->inner; d++)
      lw_extend_box(box, nest->size[d], nest->stride[d][t]);
    lw_extend_box(box, tile.span, nest->stride[tiling->inner][t]);
  }
  if (!has_one_row(tiling, t)) lw_extend_box(box, tile.rows, tiling->pitch[t]);
}

static ptrdiff_t buffer_pitch(const lw_schedule* schedule, size_t t, size_t columns) {
  const lw_tiling* tiling = &schedule->tiling;
  if (has_one_row(tiling, t)) return 0;
  const size_t size = has(schedule->converted | tiling->sums, t)
                          ? sizeof(float)
                          : lw_element_size(schedule->pass->program.formats[t].dtype);
  return (ptrdiff_t)(has(tiling->scalars, t) ? size : size * columns);
}

// ---- One tile ----------------------------------------------------------------------------------

// Into a tensor's buffer for LW_STEP_WIDEN, and out of it for LW_STEP_NARROW.
LW_INLINE void transfer(const sweep* s, size_t t, char* corner, extent tile,
                        lw_step_kind direction) {
  const lw_schedule* schedule = s->schedule;
  const lw_tiling* tiling = &schedule->tiling;
  float* buffer = (float*)s->slots[t].data;
  if (has(schedule->converted & tiling->adjacent, t)) {
    lw_convert(direction, &schedule->pass->program.formats[t], (lw_rows){corner, tiling->pitch[t]},
               buffer, has_one_row(tiling, t) ? 1 : tile.rows, tiling->width * tile.span);
    return;
  }
  lw_box box;
  describe(schedule, t, corner, tile, &box);
  (direction == LW_STEP_WIDEN ? lw_fetch : lw_put)(schedule->target, &box,
                                                   has(schedule->converted, t), buffer, s->scratch);
}

static void fetch_input(sweep* s, size_t t, char* corner, extent tile) {
  const extent held = s->held_extent[t];
  const bool covers = s->slots[t].pitch == 0 ? held.span >= tile.span
                                             : held.span == tile.span && held.rows >= tile.rows;
  if (s->held[t] == corner && covers) return;
  s->held[t] = corner;
  s->held_extent[t] = tile;
  transfer(s, t, corner, tile, LW_STEP_WIDEN);
}

static void run_steps(const sweep* s, size_t rows, size_t columns) {
  const lw_program* program = &s->schedule->pass->program;
  for (size_t i = s->phase.first_step; i < s->phase.end_step; i++) {
    const lw_step* step = &program->steps[i];
    const lw_slot* result = &program->slots[step->slot[step->inputs]];
    const bool hoisted = result->role == LW_TEMPORARY;
    step->kernel(step, s->slots, hoisted && result->one_row ? 1 : rows,
                 hoisted && result->one_column ? 1 : columns);
  }
}

// The tile starts `skipped` rows below the current corner.
static void run_tile(sweep* s, extent tile, size_t skipped) {
  const lw_schedule* schedule = s->schedule;
  const lw_tiling* tiling = &schedule->tiling;
  const size_t tensors = schedule->pass->nest.tensors;
  const size_t columns = tiling->width * tile.span;
  if (schedule->is_copy) {
    const ptrdiff_t* steps = schedule->pass->nest.stride[0];
    schedule->target->copy(&(lw_plane){s->corner[1], steps[1], tiling->pitch[1]},
                           &(lw_plane){s->corner[0], steps[0], tiling->pitch[0]}, tile.rows,
                           columns, lw_element_size(schedule->pass->program.formats[0].dtype));
    return;
  }
  for (size_t t = 0; t < tensors; t++) {
    char* corner = s->corner[t] + (ptrdiff_t)skipped * tiling->pitch[t];
    if (!has(tiling->staged, t)) {
      s->slots[t].data = corner;
      continue;
    }
    s->slots[t].pitch = buffer_pitch(schedule, t, columns);
    if (has(s->phase.reads, t)) fetch_input(s, t, corner, tile);
  }
  if (s->prefetched != 0) {
    s->lookahead.turn = lw_start_cursors(schedule, s->prefetched, s->corner, columns, s->cursors);
  }
  run_steps(s, tile.rows, columns);
  const unsigned staged_outputs = tiling->staged & s->phase.writes;
  for (size_t t = 0; staged_outputs >> t != 0; t++) {
    if (!has(staged_outputs, t)) continue;
    transfer(s, t, s->corner[t] + (ptrdiff_t)skipped * tiling->pitch[t], tile, LW_STEP_NARROW);
  }
}

// ---- Sums --------------------------------------------------------------------------------------

static extent largest_tile(const lw_tiling* tiling, const lw_nest* nest) {
  const size_t d = tiling->inner + !tiling->chunks_are_rows;
  const size_t steps = lw_min(tiling->step[d], nest->size[d]);
  return (extent){tiling->chunk,
                  tiling->chunks_are_rows ? lw_divide_up(steps, tiling->chunk) : steps};
}

static void clear_sums(sweep* s) {
  const lw_tiling* tiling = &s->schedule->tiling;
  const extent tile = largest_tile(tiling, &s->schedule->pass->nest);
  for (size_t t = 0; s->phase.sums >> t != 0; t++) {
    if (!has(s->phase.sums, t)) continue;
    const size_t columns = has(tiling->scalars, t) ? 1 : tiling->width * tile.span;
    const size_t rows = has_one_row(tiling, t) ? 1 : tile.rows;
    memset(s->slots[t].data, 0, rows * columns * sizeof(float));
  }
  s->summed = (extent){0, 0};
  s->depth = 0;
}

static void flush_sums(sweep* s, double* const* totals) {
  for (size_t t = 0; s->phase.sums >> t != 0; t++) {
    if (!has(s->phase.sums, t)) continue;
    lw_box box;
    describe(s->schedule, t, NULL, s->summed, &box);
    float* buffer = (float*)s->slots[t].data;
    s->schedule->target->accumulate(*totals++, buffer, lw_fold(s->schedule->target, &box, buffer));
  }
}

static void restart_sums(sweep* s, double* const* totals) {
  flush_sums(s, totals);
  clear_sums(s);
}

static void count_terms(sweep* s, extent tile) {
  const lw_tiling* tiling = &s->schedule->tiling;
  s->summed = (extent){tile.span, lw_max(s->summed.rows, tile.rows)};
  s->depth += (tiling->sums & tiling->scalars) != 0 ? 1 : lw_divide_up(tile.rows, LW_ROWS_AT_ONCE);
}

// The f32 sums go into the totals before their rounding errors build up, and before a tile of
// another width lays them out anew.
static bool sums_are_due(const sweep* s, extent next) {
  const lw_tiling* tiling = &s->schedule->tiling;
  const bool keeps_layout = tiling->chunks_are_rows || (tiling->sums & tiling->scalars) != 0 ||
                            next.span == s->summed.span;
  return s->depth >= LW_SUM_RUN || (s->depth > 0 && !keeps_layout);
}

// ---- The walk ----------------------------------------------------------------------------------

static void go_to_tile(sweep* s, size_t tile) {
  const lw_nest* nest = &s->schedule->pass->nest;
  lw_locate_tile(&s->schedule->tiling, nest, tile, s->position);
  for (size_t t = 0; t < nest->tensors; t++) {
    s->corner[t] = nest->data[t];
    for (size_t d = s->schedule->tiling.inner; tile != 0 && d < nest->rank; d++) {
      s->corner[t] += (ptrdiff_t)s->position[d] * nest->stride[d][t];
    }
  }
}

static void advance(sweep* s, size_t tiles) {
  const lw_nest* nest = &s->schedule->pass->nest;
  const lw_tiling* tiling = &s->schedule->tiling;
  for (size_t a = 0; a < tiling->axes; a++, tiles = 1) {
    const size_t d = tiling->axis[a].dimension;
    size_t next = s->position[d] + tiles * tiling->step[d];
    if (next >= nest->size[d]) next = 0;
    const ptrdiff_t moved = (ptrdiff_t)next - (ptrdiff_t)s->position[d];
    for (size_t t = 0; t < nest->tensors; t++) s->corner[t] += moved * nest->stride[d][t];
    s->position[d] = next;
    if (next != 0) return;
  }
}

// The extent of the next `tiles` tiles on the fastest axis, before spans are cut into rows.
static extent reach(const sweep* s, size_t tiles) {
  const lw_nest* nest = &s->schedule->pass->nest;
  const lw_tiling* tiling = &s->schedule->tiling;
  size_t sizes[2];
  for (size_t i = 0; i < 2; i++) {
    const size_t d = tiling->inner + i;
    const size_t steps = tiling->step[d] * (d == tiling->axis[0].dimension ? tiles : 1);
    sizes[i] = lw_min(steps, nest->size[d] - s->position[d]);
  }
  return (extent){sizes[0], sizes[1]};
}

static void place_slots(sweep* s, float* arena) {
  const lw_program* program = &s->schedule->pass->program;
  const lw_tiling* tiling = &s->schedule->tiling;
  const size_t spacing = tiling->capacity + LW_BUFFER_PADDING;
  const size_t columns = lw_round_up(tiling->width * tiling->chunk, 16);
  s->slots[program->slot_count].data = (char*)&s->lookahead;
  for (size_t t = 0; t < program->tensors; t++) {
    s->held[t] = NULL;
    s->held_extent[t] = (extent){0, 0};
    s->slots[t] = (lw_rows){(char*)arena, tiling->pitch[t]};
    if (has(tiling->staged, t))
      arena += has(tiling->one_row, t) ? columns + LW_BUFFER_PADDING : spacing;
  }
  s->scratch = arena;
  for (size_t i = program->tensors; i < program->slot_count; i++) {
    lw_slot* slot = &program->slots[i];
    if (slot->role == LW_CONSTANT) {
      s->slots[i] = (lw_rows){(char*)&slot->constant, 0};
    } else {
      const size_t pitch = slot->one_row ? 0 : (slot->one_column ? 1 : columns) * sizeof(float);
      s->slots[i] = (lw_rows){(char*)(arena + (slot->buffer + 1U) * spacing), (ptrdiff_t)pitch};
    }
  }
}

void lw_sweep(const lw_schedule* schedule, size_t phase, size_t first_tile, size_t end_tile,
              double* const* totals) {
  const lw_tiling* tiling = &schedule->tiling;
  _Alignas(64) float arena[LW_ARENA_FLOATS];
  sweep s;
  s.schedule = schedule;
  s.phase = schedule->pass->program.phases[phase];
  s.prefetched = schedule->prefetched[phase];
  s.lookahead.credit = 0;
  place_slots(&s, arena);
  go_to_tile(&s, first_tile);
  if (s.phase.sums != 0) clear_sums(&s);
  const size_t steps = tiling->axis[0].steps;
  size_t step = first_tile < steps ? first_tile : first_tile % steps;
  for (size_t left = end_tile - first_tile;;) {
    const size_t tiles = lw_min(lw_min(tiling->run, left), steps - step);
    extent tile = reach(&s, tiles);
    if (s.phase.sums != 0 && sums_are_due(&s, tile)) restart_sums(&s, totals);
    if (tiling->chunks_are_rows) {
      const extent rest = {tile.span % tiling->chunk, 1};
      tile = (extent){tiling->chunk, tile.span / tiling->chunk};
      if (tile.rows > 0) run_tile(&s, tile, 0);
      if (rest.span > 0) run_tile(&s, rest, tile.rows);
      tile.rows += rest.span > 0;
    } else {
      run_tile(&s, tile, 0);
    }
    left -= tiles;
    if (s.phase.sums != 0) count_terms(&s, tile);
    if (left == 0) break;
    advance(&s, tiles);
    step = step + tiles == steps ? 0 : step + tiles;
  }
  if (s.phase.sums != 0) flush_sums(&s, totals);
  if (schedule->streams) schedule->target->stream_fence();
}

static void sweep_range(void* schedule, size_t begin, size_t end) {
  lw_sweep(schedule, 0, begin, end, NULL);
}

void lw_run_pass(const void* argument, const lw_team* team) {
  const lw_schedule* schedule = argument;
  if (!schedule->is_one_call || (team->threads > 1 && schedule->tiling.tiles > 1)) {
    lw_fork(team, schedule->tiling.tiles, sweep_range, (void*)schedule);
    return;
  }
  const lw_nest* nest = &schedule->pass->nest;
  const lw_step* step = schedule->pass->program.steps;
  lw_rows slots[LW_MAX_TENSORS];
  for (size_t t = 0; t < nest->tensors; t++) {
    slots[t].data = nest->data[t];
    slots[t].pitch = nest->stride[1][t];
  }
  step->kernel(step, slots, nest->size[1], nest->size[0]);
}

void lw_store_totals(const lw_schedule* schedule, size_t group, const double* totals) {
  const lw_tiling* tiling = &schedule->tiling;
  size_t t = 0;
  while (!has(tiling->sums, t)) t++;
  sweep s;
  s.schedule = schedule;
  go_to_tile(&s, group * tiling->tiles_per_group);
  lw_box box;
  describe(schedule, t, s.corner[t], reach(&s, 1), &box);
  float rounded[2][LW_MAX_KEPT];
  for (size_t i = 0; i < tiling->kept; i++) rounded[0][i] = (float)totals[i];
  lw_put(schedule->target, &box, box.format.dtype != LW_F32, rounded[0], rounded[1]);
}
