// Decides whether a run is worth a fork, by timing runs that happen anyway. docs/threading.md has
// the model.
#ifndef LW_PARALLEL_TUNER_H
#define LW_PARALLEL_TUNER_H

#include "parallel/fork.h"

enum { LW_TRIAL_RUNS = 6 };

// What has been learnt about one amount of work on one pool. All zero: nothing.
typedef struct lw_tuner {
  const void* pool;
  size_t threads;
  float work;
  uint32_t rest;     // untimed runs before the next timed one
  uint32_t due;      // runs before the next trial
  uint8_t stage;     // of the trial
  bool forks;        // the standing choice
  uint8_t patience;  // log2 of the time to wait between trials, in units of what one lost
  uint8_t alarms;    // spot checks in a row that found the fork slower than one thread
  uint8_t samples;
  float sample[LW_TRIAL_RUNS];
  float time[2];  // nanoseconds, alone and forked; zero until measured
} lw_tuner;

// What an operator keeps between its runs on threads. All zero at first.
typedef struct lw_history {
  lw_tuner tuner;
  char gap[128];  // the tuner changes at every run, so the workers' prefetchers must not reach it
  lw_orders orders;
} lw_history;

typedef void (*lw_job)(const void* argument, const lw_team* team);

// Runs a job of about `work` nanoseconds on as much of a context as it asks for, or as pays.
// A caller with no history passes NULL, and shares a tuner with like jobs of this thread.
lw_status lw_run_in_context(lw_job job, const void* argument, float work, const lw_context* context,
                            lw_history* history);

static inline lw_status lw_run_job(lw_job job, const void* argument, float work,
                                   const lw_context* context, lw_history* history) {
  if (context != NULL) return lw_run_in_context(job, argument, work, context, history);
  job(argument, &lw_alone);
  return LW_OK;
}

#endif
