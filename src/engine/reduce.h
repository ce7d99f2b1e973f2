// Runs passes with sums, with the same bits on any number of threads.
//
// The caller writes its work once, for a scope. That is either one group, done by one thread while
// its data stays in cache, or all groups, with each phase shared between the team.
#ifndef LW_ENGINE_REDUCE_H
#define LW_ENGINE_REDUCE_H

#include "engine/sweep.h"

typedef struct lw_scope {
  const lw_schedule* schedule;
  const lw_team* team;
  size_t first_group, groups;
  double* totals[LW_MAX_SUMS];  // tiling.kept for each group; valid after lw_sum
  size_t slice_pitch;           // from these to the next slice's partial sums
} lw_scope;

// The scratch that lw_for_each_scope needs.
size_t lw_partial_sum_bytes(const lw_schedule* schedule);

void lw_for_each_scope(const lw_schedule* schedule, double* scratch, const lw_team* team,
                       void (*work)(const void* argument, const lw_scope* scope),
                       const void* argument);

// Run a phase with sums, and one without, over the scope.
void lw_sum(const lw_scope* scope, size_t phase);
void lw_apply(const lw_scope* scope, size_t phase);

#endif
