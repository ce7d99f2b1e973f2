// What all operators share: their life cycle, and the way from a program and views to a run.
#ifndef LW_OPERATORS_OPERATOR_H
#define LW_OPERATORS_OPERATOR_H

#include "base/error.h"
#include "cuda/backend.h"
#include "engine/schedule.h"
#include "parallel/tuner.h"

typedef enum lw_kind { LW_UNARY, LW_BINARY, LW_BATCH_NORM, LW_CHAIN } lw_kind;

// Memory that only grows.
typedef struct lw_scratch {
  void* memory;
  size_t bytes;
} lw_scratch;

// The first member of each kind's own struct.
struct lw_operator {
  lw_job job;  // NULL unless bound on the CPU
  const void* argument;
  float work;  // as in lw_schedule
  lw_kind kind;
  lw_device device;
  bool is_bound_on_gpu;
  lw_cuda* cuda;  // NULL on the CPU
  lw_scratch partial_sums;
  lw_scratch waiting;  // a gradient that cannot overwrite its operand yet
  lw_history history;
};

// A pass, with all that it needs to run.
typedef struct lw_task {
  lw_schedule schedule;
  lw_pass pass;
  lw_short_program storage;
} lw_task;

static inline lw_program* lw_start_task(lw_task* task) {
  lw_start_program(&task->pass.program, task->storage.steps, task->storage.slots);
  return &task->pass.program;
}

// The first thing that every create call does.
static inline lw_status lw_start_create(const void* config, lw_operator** op) {
  LW_REQUIRE_POINTER(op);
  *op = NULL;
  LW_REQUIRE_POINTER(config);
  return LW_OK;
}

// Allocates `size` bytes, and sets only the lw_operator at their start.
lw_status lw_new_operator(lw_kind kind, lw_device device, size_t size, lw_operator** op);

const char* lw_kind_name(lw_kind kind);

// The first thing that every setup call does: checks the kind, and unbinds.
static inline lw_status lw_start_setup(lw_operator* op, lw_kind kind) {
  LW_REQUIRE_POINTER(op);
  op->job = NULL;
  op->is_bound_on_gpu = false;
  LW_REQUIRE(op->kind == kind, LW_ERROR_STATE, "a %s setup call was given a %s operator",
             lw_kind_name(kind), lw_kind_name(op->kind));
  return LW_OK;
}

// The last thing that it does.
static inline lw_status lw_bind(lw_operator* op, lw_job job, const void* argument, float work) {
  op->job = job;
  op->argument = argument;
  op->work = work;
  return LW_OK;
}

// The same for a CUDA operator, given all the views of the setup call, and complete passes.
lw_status lw_bind_on_gpu(lw_operator* op, const lw_view* views, size_t view_count,
                         const lw_task* tasks, size_t task_count);

lw_status lw_reserve(const lw_operator* op, lw_scratch* scratch, size_t bytes);

#endif
