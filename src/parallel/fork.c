#include "parallel/fork.h"

#if LW_HAS_PTHREADPOOL
#include <pthreadpool.h>
#endif

#include "base/error.h"
#include "base/integers.h"
#include "parallel/float_mode.h"

const lw_team lw_alone = {.threads = 1, .parts = 1};

lw_status lw_count_threads(const lw_context* context, size_t* threads) {
  const lw_executor* executor = &context->executor;
  LW_REQUIRE((unsigned)context->threading <= LW_THREADING_ALWAYS, LW_ERROR_ARGUMENT,
             "context: threading %d is unknown", (int)context->threading);
  LW_REQUIRE((executor->parallel_for != NULL) == (executor->threads != 0), LW_ERROR_ARGUMENT,
             "context: the executor has %zu threads and %s parallel_for", executor->threads,
             executor->parallel_for != NULL ? "a" : "no");
  *threads = lw_max(executor->threads, 1);
  if (context->pool == NULL) return LW_OK;
  LW_REQUIRE(executor->parallel_for == NULL, LW_ERROR_ARGUMENT,
             "context: give a pool or an executor, not both");
#if LW_HAS_PTHREADPOOL
  *threads = pthreadpool_get_threads_count(context->pool);
  return LW_OK;
#else
  return LW_FAIL(LW_ERROR_UNSUPPORTED, "context: this build has no pthreadpool; give an executor");
#endif
}

typedef struct job {
  lw_range_task task;
  void* argument;
  size_t items, parts;
  lw_float_mode mode;
} job;

static void run_part(void* argument, size_t part) {
  const job* j = argument;
  const lw_float_mode own = lw_get_float_mode();
  if (own != j->mode) lw_set_float_mode(j->mode);
  j->task(j->argument, lw_part_start(j->items, j->parts, part),
          lw_part_start(j->items, j->parts, part + 1));
  if (own != j->mode) lw_set_float_mode(own);
}

void lw_fork_threads(const lw_team* team, size_t items, lw_range_task task, void* argument) {
  // On a cache line of its own, so that workers do not fight the caller's stack for it.
  _Alignas(64) job j = {task, argument, items, lw_min(items, team->parts), lw_get_float_mode()};
#if LW_HAS_PTHREADPOOL
  if (team->context->pool != NULL) {
    pthreadpool_parallelize_1d(team->context->pool, run_part, &j, j.parts, 0);
    return;
  }
#endif
  team->context->executor.parallel_for(team->context->executor.user, run_part, &j, j.parts);
}
