// A program over a nest: all that a back end needs to know of an operator's work.
#ifndef LW_PLAN_PASS_H
#define LW_PLAN_PASS_H

#include "plan/nest.h"
#include "plan/program.h"

typedef struct lw_pass {
  lw_nest nest;
  lw_program program;
} lw_pass;

// Room for the program of any operator but a chain.
typedef struct lw_short_program {
  lw_step steps[10];
  lw_slot slots[LW_MAX_TENSORS + 8];
} lw_short_program;

// Completes a pass whose program is written. `views` has one entry for each of its tensors, and
// the nest follows the shape and memory order of views[lead].
void lw_complete_pass(lw_pass* pass, const lw_view* const* views, size_t lead);

#endif
