// Runs a phase of a scheduled pass over its tiles.
#ifndef LW_ENGINE_SWEEP_H
#define LW_ENGINE_SWEEP_H

#include "engine/schedule.h"
#include "parallel/fork.h"

// On this thread. If the phase has sums, the tiles must be of one group; they add to `totals`, an
// array of tiling.kept values for each kind of sum.
void lw_sweep(const lw_schedule* schedule, size_t phase, size_t first_tile, size_t end_tile,
              double* const* totals);

// A phase without sums, shared between the team.
void lw_sweep_tiles(const lw_schedule* schedule, size_t phase, size_t first_tile, size_t tiles,
                    const lw_team* team);

// Rounds a group's totals and stores them in the pass's LW_SUM tensor.
void lw_store_totals(const lw_schedule* schedule, size_t group, const double* totals);

// The whole of a pass that has one phase and no sums.
static inline void lw_run_pass(const lw_schedule* schedule, const lw_team* team) {
  if (!schedule->is_one_call || team->threads > 1) {
    lw_sweep_tiles(schedule, 0, 0, schedule->tiling.tiles, team);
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

#endif
