// Software prefetch for tensors that come from DRAM. Memory idles while steps work in L1, or on a
// group's second pass, unless they fetch what comes next.
#ifndef LW_ENGINE_LOOKAHEAD_H
#define LW_ENGINE_LOOKAHEAD_H

#include "engine/schedule.h"

// Decides what each phase prefetches, how far ahead, and at what rate in each step.
void lw_plan_lookahead(lw_schedule* schedule);

// Makes a ring of cursors, for the tensors in a mask, over a later tile like the one at `corners`.
lw_cursor* lw_start_cursors(const lw_schedule* schedule, unsigned mask, char* const* corners,
                            size_t columns, lw_cursor* cursors);

#endif
