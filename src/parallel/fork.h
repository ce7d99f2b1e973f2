// Shares a range of items between the threads of a pthreadpool or of the host's executor.
#ifndef LW_PARALLEL_FORK_H
#define LW_PARALLEL_FORK_H

#include "lanewise.h"
#include "parallel/float_mode.h"

typedef void (*lw_range_task)(void* argument, size_t begin, size_t end);

// What the workers of a fork read. It has a cache line to itself.
typedef struct lw_orders {
  _Alignas(64) lw_range_task task;
  void* argument;
  size_t items, parts;
  lw_float_mode mode;
} lw_orders;

// The threads that one run uses.
typedef struct lw_team {
  const lw_context* context;
  size_t threads;
  size_t parts;  // to cut the work into: more than the threads, if it is long enough to rebalance
  // Those of the last fork. While they stay the same, they stay in the workers' caches.
  lw_orders* orders;
} lw_team;

extern const lw_team lw_alone;

// Checks a context, and says how many threads it has.
lw_status lw_count_threads(const lw_context* context, size_t* threads);

void lw_fork_threads(const lw_team* team, size_t items, lw_range_task task, void* argument);

// Calls the task on nonempty ranges that cover the items, in the caller's floating-point mode.
static inline void lw_fork(const lw_team* team, size_t items, lw_range_task task, void* argument) {
  if (team->threads > 1 && items > 1) {
    lw_fork_threads(team, items, task, argument);
  } else if (items > 0) {
    task(argument, 0, items);
  }
}

#endif
