#include "engine/lookahead.h"

#include "base/integers.h"

enum { LARGEST_GROUP = 128 << 10 };  // elements: L2 holds two such groups
enum { PERIODIC_ROWS_AHEAD = 8 };

static size_t cost_per_tile(const lw_program* program, const lw_step* step) {
  const lw_slot* result = &program->slots[step->slot[step->inputs]];
  const bool is_hoisted = result->role == LW_TEMPORARY && (result->one_column || result->one_row);
  return is_hoisted ? 0 : lw_step_cost(step);
}

// Requests that come in bursts are dropped, so each step takes a share in proportion to its time.
static void share_prefetches(lw_schedule* schedule, size_t p, unsigned tensors) {
  const lw_nest* nest = &schedule->pass->nest;
  const lw_program* program = &schedule->pass->program;
  tensors &= schedule->tiling.adjacent & ~schedule->tiling.per_channel;
  for (size_t t = 0; t < nest->tensors; t++) {
    // Bytes are used too slowly to outrun the hardware's prefetcher.
    const bool is_bytes = lw_element_size(program->formats[t].dtype) == 1;
    if (is_bytes || nest->stride[schedule->lookahead_dimension][t] == 0) tensors &= ~(1U << t);
  }
  schedule->prefetched[p] = tensors;
  lw_step* const first = program->steps + program->phases[p].first_step;
  lw_step* const end = program->steps + program->phases[p].end_step;
  size_t cost = 0;
  for (const lw_step* step = first; step < end; step++) cost += cost_per_tile(program, step);
  for (lw_step* step = first; tensors != 0 && step < end; step++) {
    const size_t share = LW_LOOKAHEAD_UNIT * lw_count_bits(tensors) * cost_per_tile(program, step);
    step->lookahead = (uint8_t)program->slot_count;
    step->lookahead_rate = (uint16_t)lw_divide_up(share, lw_max(cost, 1));
  }
}

// Whether a tile passes through L1 in more than one stage.
static bool works_in_stages(const lw_schedule* schedule) {
  const lw_pass* pass = schedule->pass;
  const lw_tiling* tiling = &schedule->tiling;
  const unsigned staged = tiling->staged & ~tiling->per_channel & ~tiling->scalars;
  for (size_t t = 0; t < pass->nest.tensors; t++) {
    if ((staged >> t & 1) && pass->nest.stride[tiling->axis[0].dimension][t] != 0) return true;
  }
  return pass->program.step_count > pass->program.phase_count;
}

// Looks one tile ahead, on the first axis from `axis` that has a next tile.
static void aim_along(lw_schedule* schedule, size_t axis) {
  const lw_tiling* tiling = &schedule->tiling;
  while (axis + 1 < tiling->axes && tiling->axis[axis].steps <= (axis == 0 ? tiling->run : 1))
    axis++;
  const size_t d = schedule->lookahead_dimension = tiling->axis[axis].dimension;
  schedule->lookahead_distance =
      tiling->step[d] * (axis == 0 ? lw_min(tiling->run, tiling->axis[0].steps) : 1);
}

void lw_plan_lookahead(lw_schedule* schedule) {
  const lw_program* program = &schedule->pass->program;
  const lw_tiling* tiling = &schedule->tiling;
  const size_t last = program->phase_count - 1;
  if (last > 0 && tiling->groups > 1 &&
      schedule->pass->nest.count / tiling->groups <= LARGEST_GROUP) {
    size_t axis = 0;
    for (size_t tiles = 1; tiles < tiling->tiles_per_group; axis++)
      tiles *= tiling->axis[axis].steps;
    aim_along(schedule, axis);
    share_prefetches(schedule, last, program->phases[last - 1].reads);
    return;
  }
  bool in_bands = false;
  if (works_in_stages(schedule)) {
    aim_along(schedule, 0);
    schedule->lookahead_distance *= 2;  // these tiles are too brief to cover the latency
  } else if ((tiling->per_channel & ~tiling->scalars) != 0) {
    in_bands = tiling->period == 0;
    schedule->lookahead_dimension = tiling->inner + !tiling->chunks_are_rows;
    schedule->lookahead_distance = (tiling->chunks_are_rows ? tiling->chunk : 1) *
                                   (in_bands ? LW_ROWS_AT_ONCE : PERIODIC_ROWS_AHEAD);
  } else {
    return;
  }
  for (size_t p = 0; p <= last; p++) {
    // A band that sums keeps its rows far apart, where one cursor cannot follow them.
    if (!in_bands || program->phases[p].sums == 0)
      share_prefetches(schedule, p, program->phases[p].reads);
  }
}

lw_cursor* lw_start_cursors(const lw_schedule* schedule, unsigned mask, char* const* corners,
                            size_t columns, lw_cursor* cursors) {
  const ptrdiff_t* strides = schedule->pass->nest.stride[schedule->lookahead_dimension];
  lw_cursor* cursor = cursors;
  for (size_t t = 0; mask >> t != 0; t++) {
    if (!(mask >> t & 1)) continue;
    const uintptr_t size = lw_element_size(schedule->pass->program.formats[t].dtype);
    const uintptr_t at =
        (uintptr_t)corners[t] + (uintptr_t)strides[t] * schedule->lookahead_distance;
    *cursor = (lw_cursor){
        at,        at + columns * size, size, columns * size, (uintptr_t)schedule->tiling.pitch[t],
        cursor + 1};
    cursor++;
  }
  cursor[-1].next = cursors;
  return cursor - 1;
}
