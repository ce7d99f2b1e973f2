#include "parallel/fork.h"

#if LW_HAS_PTHREADPOOL
#include <pthreadpool.h>
#endif

#include "base/error.h"
#include "base/integers.h"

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

static void run_part(void* argument, size_t part) {
  const lw_orders* orders = argument;
  const lw_float_mode own = lw_get_float_mode();
  if (own != orders->mode) lw_set_float_mode(orders->mode);
  orders->task(orders->argument, lw_part_start(orders->items, orders->parts, part),
               lw_part_start(orders->items, orders->parts, part + 1));
  if (own != orders->mode) lw_set_float_mode(own);
}

void lw_fork_threads(const lw_team* team, size_t items, lw_range_task task, void* argument) {
  const size_t parts = lw_min(items, team->parts);
  const lw_float_mode mode = lw_get_float_mode();
  lw_orders* orders = team->orders;
  if (orders->task != task || orders->argument != argument || orders->items != items ||
      orders->parts != parts || orders->mode != mode) {
    *orders = (lw_orders){task, argument, items, parts, mode};
  }
#if LW_HAS_PTHREADPOOL
  if (team->context->pool != NULL) {
    pthreadpool_parallelize_1d(team->context->pool, run_part, orders, parts, 0);
    return;
  }
#endif
  team->context->executor.parallel_for(team->context->executor.user, run_part, orders, parts);
}
