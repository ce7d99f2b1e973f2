#include "parallel/tuner.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/system.h"

// In nanoseconds.
enum {
  LEAST_SHARE = 150,           // of work for one thread; no fork is cheaper than this
  POOL_FORK_GUESS = 500,       // workers that spin
  EXECUTOR_FORK_GUESS = 5000,  // workers that wait on a condition variable
  REBALANCED_SHARE = 100000,   // a thread's work from which it is cut in several parts
  LONG_TRIAL = 2000000,        // after which two runs are evidence enough
};

enum { SHARED_TUNERS = 16, SPOT_CHECK_RUNS = 16, FIRST_PATIENCE = 2, MOST_PATIENCE = 8 };

// A trial times the standing choice and then its rival, back to back.
enum { TIMING_CHOICE, TIMING_RIVAL, RESTING };

// The last price of a fork that this thread saw: the first guess for a new operator, and for a
// while a reason for other operators not to pay it again.
static _Thread_local struct {
  const void* pool;
  float price;
  int64_t trusted_until;
} last_fork;

static float time_job(lw_job job, const void* argument, const lw_team* team) {
  const int64_t start = lw_nanoseconds();
  job(argument, team);
  const float time = (float)(lw_nanoseconds() - start);
  return time > 1 ? time : 1;
}

// The median, without the first run: that one wakes the workers and moves the data between caches.
static float typical_time(const lw_tuner* tuner) {
  float sorted[LW_TRIAL_RUNS] = {0};
  const size_t count = tuner->samples - 1U;
  for (size_t i = 0; i < count; i++) {
    size_t place = i;
    for (; place > 0 && sorted[place - 1] > tuner->sample[i + 1]; place--) {
      sorted[place] = sorted[place - 1];
    }
    sorted[place] = tuner->sample[i + 1];
  }
  return sorted[(count - 1) / 2];
}

// Waits until the runs have taken many times what the trial lost, and longer each time it loses.
static void rest(lw_tuner* tuner, float loss) {
  const float runs = loss * (float)(1U << tuner->patience) / tuner->time[tuner->forks];
  tuner->due = (8U << tuner->patience) + (runs < 1e9F ? (uint32_t)runs : 1000000000U);
  tuner->patience += tuner->patience < MOST_PATIENCE;
  tuner->stage = RESTING;
  tuner->alarms = 0;
}

// A trial only bounds the price: threads that share the memory's bandwidth may gain nothing, or
// lose a little, however cheap their fork.
static void revise_price(const lw_tuner* tuner) {
  const float least = tuner->time[1] - tuner->time[0] * 1.25F;
  const float most = tuner->time[1] - tuner->time[0] / (float)(int)tuner->threads;
  const float believed = last_fork.pool == tuner->pool ? last_fork.price : POOL_FORK_GUESS;
  last_fork.pool = tuner->pool;
  last_fork.price = fmaxf(fminf(believed, most), fmaxf(least, 0));
}

static void judge(lw_tuner* tuner, float spent, size_t runs) {
  revise_price(tuner);
  const float loss = spent - (float)(int)runs * tuner->time[tuner->forks];
  if (tuner->time[!tuner->forks] < tuner->time[tuner->forks]) {
    // An upset may be a fluke, such as a core that was busy elsewhere. A near tie is not worth
    // another trial soon: each moves the data between the caches.
    if (tuner->time[!tuner->forks] * 1.25F < tuner->time[tuner->forks]) tuner->patience = 0;
    tuner->forks = !tuner->forks;
  }
  const float fork_loss = tuner->forks ? 0 : (tuner->time[1] - tuner->time[0]) * (float)(int)runs;
  last_fork.trusted_until =
      lw_nanoseconds() + (int64_t)(fork_loss * (float)(2U << tuner->patience));
  rest(tuner, loss > 0 ? loss : 0);
}

static void add_sample(lw_tuner* tuner, float time) {
  tuner->sample[tuner->samples++] = time;
  const size_t runs = tuner->samples;
  float spent = 0;
  for (size_t i = 0; i < runs; i++) spent += tuner->sample[i];
  if (runs < LW_TRIAL_RUNS && (runs < 2 || spent < LONG_TRIAL)) return;
  const bool is_rival = tuner->stage == TIMING_RIVAL;
  tuner->time[tuner->forks != is_rival] = typical_time(tuner);
  tuner->samples = 0;
  if (is_rival) {
    judge(tuner, spent, runs);
  } else if (tuner->forks && tuner->time[1] < tuner->work) {
    tuner->time[0] = tuner->work;  // no single core is as fast as this
    rest(tuner, 0);
  } else if (!tuner->forks && last_fork.pool == tuner->pool && last_fork.price > tuner->time[0] &&
             lw_nanoseconds() < last_fork.trusted_until) {
    rest(tuner, 0);
  } else {
    tuner->stage = TIMING_RIVAL;
  }
}

static void run_timed(lw_tuner* tuner, lw_job job, const void* argument, const lw_team* team) {
  const bool forks = tuner->forks != (tuner->stage == TIMING_RIVAL);
  const float time = time_job(job, argument, forks ? team : &lw_alone);
  if (tuner->stage != RESTING) {
    add_sample(tuner, time);
  } else {
    tuner->alarms = forks && time > tuner->time[0] * 1.1F ? tuner->alarms + 1 : 0;
    if (tuner->due == 0 || tuner->alarms == 3) tuner->stage = TIMING_CHOICE;
  }
  if (tuner->stage != RESTING || tuner->alarms > 0) return;
  // A fork can turn dear at any time, as when the workers go to sleep; one thread cannot.
  tuner->rest = tuner->forks ? (uint32_t)lw_min(tuner->due, SPOT_CHECK_RUNS) : tuner->due;
  tuner->due -= tuner->rest;
}

static lw_tuner* shared_tuner(float work) {
  static _Thread_local lw_tuner tuners[SHARED_TUNERS];
  uint32_t bits;
  memcpy(&bits, &work, sizeof bits);
  return &tuners[(bits >> 22) % SHARED_TUNERS];  // two to an octave
}

static void run_tuned(lw_tuner* tuner, lw_job job, const void* argument, float work,
                      const lw_team* team) {
  const lw_context* context = team->context;
  const void* pool = context->pool != NULL ? (const void*)context->pool : context->executor.user;
  if (tuner->pool != pool || tuner->threads != team->threads || work > tuner->work * 1.2F ||
      work * 1.2F < tuner->work) {
    const float guess = context->pool != NULL ? POOL_FORK_GUESS : EXECUTOR_FORK_GUESS;
    const float price = pool != NULL && last_fork.pool == pool ? last_fork.price : guess;
    *tuner = (lw_tuner){.pool = pool,
                        .threads = team->threads,
                        .work = work,
                        .forks = work > price,
                        .patience = FIRST_PATIENCE};
  }
  if (tuner->rest == 0) {
    run_timed(tuner, job, argument, team);
    return;
  }
  tuner->rest--;
  job(argument, tuner->forks ? team : &lw_alone);
}

static LW_NOINLINE void run_shared(lw_job job, const void* argument, float work, lw_team team,
                                   lw_history* history) {
  lw_orders first_orders = {0};
  team.orders = history != NULL ? &history->orders : &first_orders;
  const bool is_auto = team.context->threading == LW_THREADING_AUTO;
  if (is_auto && work < (float)team.threads * LEAST_SHARE)
    team.threads = (size_t)(work / LEAST_SHARE);
  team.parts = team.threads * (work > (float)team.threads * REBALANCED_SHARE ? 4 : 1);
  if (is_auto) {
    run_tuned(history != NULL ? &history->tuner : shared_tuner(work), job, argument, work, &team);
  } else {
    job(argument, &team);
  }
}

lw_status lw_run_in_context(lw_job job, const void* argument, float work, const lw_context* context,
                            lw_history* history) {
  lw_team team = {.context = context};
  LW_TRY(lw_count_threads(context, &team.threads));
  const bool is_small = work < 2 * LEAST_SHARE && context->threading != LW_THREADING_ALWAYS;
  if (is_small || team.threads == 1 || context->threading == LW_THREADING_NEVER) {
    job(argument, &lw_alone);
  } else {
    run_shared(job, argument, work, team, history);
  }
  return LW_OK;
}
