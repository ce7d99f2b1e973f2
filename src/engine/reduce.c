#include "engine/reduce.h"

#include <string.h>

#include "base/integers.h"

// Scratch is [slice][kind of sum][group][kept]. Groups of one slice need none.
size_t lw_partial_sum_bytes(const lw_schedule* schedule) {
  const lw_tiling* tiling = &schedule->tiling;
  if (tiling->tiles == 0 || tiling->sums == 0 || tiling->slices == 1) return 0;
  return tiling->slices * LW_MAX_SUMS * tiling->groups * tiling->kept * sizeof(double);
}

typedef struct phase_job {
  const lw_scope* scope;
  size_t phase;
} phase_job;

static void sum_slices(void* argument, size_t begin, size_t end) {
  const phase_job* job = argument;
  const lw_scope* scope = job->scope;
  const lw_tiling* tiling = &scope->schedule->tiling;
  for (size_t task = begin; task < end; task++) {
    const size_t group = task / tiling->slices;
    const size_t slice = task % tiling->slices;
    double* totals[LW_MAX_SUMS];
    for (size_t k = 0; k < LW_MAX_SUMS; k++) {
      totals[k] = scope->totals[k] + slice * scope->slice_pitch + group * tiling->kept;
      memset(totals[k], 0, tiling->kept * sizeof(double));
    }
    const size_t first = (scope->first_group + group) * tiling->tiles_per_group;
    lw_sweep(scope->schedule, job->phase,
             first + lw_part_start(tiling->tiles_per_group, tiling->slices, slice),
             first + lw_part_start(tiling->tiles_per_group, tiling->slices, slice + 1), totals);
  }
}

void lw_sum(const lw_scope* scope, size_t phase) {
  const lw_tiling* tiling = &scope->schedule->tiling;
  lw_fork(scope->team, scope->groups * tiling->slices, sum_slices, &(phase_job){scope, phase});
  for (size_t slice = 1; slice < tiling->slices; slice++) {
    for (size_t k = 0; k < LW_MAX_SUMS; k++) {
      double* restrict totals = scope->totals[k];
      const double* restrict part = scope->totals[k] + slice * scope->slice_pitch;
      for (size_t i = 0; i < scope->groups * tiling->kept; i++) totals[i] += part[i];
    }
  }
}

static void apply_range(void* argument, size_t begin, size_t end) {
  const phase_job* job = argument;
  const size_t first = job->scope->first_group * job->scope->schedule->tiling.tiles_per_group;
  lw_sweep(job->scope->schedule, job->phase, first + begin, first + end, NULL);
}

void lw_apply(const lw_scope* scope, size_t phase) {
  lw_fork(scope->team, scope->groups * scope->schedule->tiling.tiles_per_group, apply_range,
          &(phase_job){scope, phase});
}

typedef struct reduction {
  lw_scope whole;
  void (*work)(const void* argument, const lw_scope* scope);
  const void* argument;
} reduction;

static void work_on_groups(void* argument, size_t begin, size_t end) {
  const reduction* r = argument;
  const lw_tiling* tiling = &r->whole.schedule->tiling;
  _Alignas(64) double local[LW_MAX_SUMS][LW_MAX_KEPT];
  lw_scope scope = r->whole;
  scope.team = &lw_alone;
  scope.groups = 1;
  for (scope.first_group = begin; scope.first_group < end; scope.first_group++) {
    for (size_t k = 0; k < LW_MAX_SUMS; k++) {
      scope.totals[k] =
          tiling->slices == 1 ? local[k] : r->whole.totals[k] + scope.first_group * tiling->kept;
    }
    r->work(r->argument, &scope);
  }
}

void lw_for_each_scope(const lw_schedule* schedule, double* scratch, const lw_team* team,
                       void (*work)(const void* argument, const lw_scope* scope),
                       const void* argument) {
  const lw_tiling* tiling = &schedule->tiling;
  reduction r = {{.schedule = schedule, .team = team, .groups = tiling->groups}, work, argument};
  if (tiling->slices > 1) {
    const size_t sums = tiling->groups * tiling->kept;
    for (size_t k = 0; k < LW_MAX_SUMS; k++) r.whole.totals[k] = scratch + k * sums;
    r.whole.slice_pitch = LW_MAX_SUMS * sums;
    // Whole groups are better, unless dealing them out leaves threads idle.
    const size_t idle = lw_round_up(tiling->groups, team->threads) - tiling->groups;
    if (idle * 6 > tiling->groups) {
      work(argument, &r.whole);
      return;
    }
  }
  lw_fork(team, tiling->groups, work_on_groups, &r);
}
