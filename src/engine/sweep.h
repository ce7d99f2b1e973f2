// Runs a phase of a scheduled pass over its tiles.
#ifndef LW_ENGINE_SWEEP_H
#define LW_ENGINE_SWEEP_H

#include "engine/schedule.h"
#include "parallel/fork.h"

// On this thread. If the phase has sums, the tiles must be of one group; they add to `totals`, an
// array of tiling.kept values for each kind of sum.
void lw_sweep(const lw_schedule* schedule, size_t phase, size_t first_tile, size_t end_tile,
              double* const* totals);

// Rounds a group's totals and stores them in the pass's LW_SUM tensor.
void lw_store_totals(const lw_schedule* schedule, size_t group, const double* totals);

// An lw_job: the whole of a schedule that has one phase and no sums.
void lw_run_pass(const void* argument, const lw_team* team);

#endif
