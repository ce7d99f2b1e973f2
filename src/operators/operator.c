#include "operators/operator.h"

#include "library.h"

const char* lw_kind_name(lw_kind kind) {
  static const char* const names[] = {"unary", "binary", "batch norm", "chain"};
  return names[kind];
}

lw_status lw_new_operator(lw_kind kind, lw_device device, size_t size, lw_operator** op) {
  LW_REQUIRE(device == LW_CPU || device == LW_CUDA, LW_ERROR_ARGUMENT, "device %d is unknown",
             (int)device);
  LW_TRY(lw_initialize(NULL));
  void* memory = NULL;
  LW_TRY(lw_allocate(size, "an operator", &memory));
  *op = memory;
  **op = (lw_operator){.kind = kind, .device = device};
  const lw_status status = device == LW_CUDA ? lw_cuda_open(&(*op)->cuda) : LW_OK;
  if (status != LW_OK) {
    lw_release(memory);
    *op = NULL;
  }
  return status;
}

lw_status lw_bind_on_gpu(lw_operator* op, const lw_view* views, size_t view_count,
                         const lw_task* tasks, size_t task_count) {
  LW_TRY(lw_cuda_start_binding(op->cuda, views, view_count));
  for (size_t i = 0; i < task_count; i++) LW_TRY(lw_cuda_add_pass(op->cuda, &tasks[i].pass));
  op->is_bound_on_gpu = true;
  return LW_OK;
}

lw_status lw_reserve(const lw_operator* op, lw_scratch* scratch, size_t bytes) {
  if (bytes <= scratch->bytes) return LW_OK;
  lw_release(scratch->memory);
  scratch->bytes = 0;
  LW_TRY(lw_allocate(bytes, "scratch", &scratch->memory));
  scratch->bytes = bytes;
  return LW_OK;
}

static LW_NOINLINE lw_status run_without_job(lw_operator* op, const lw_context* context) {
  LW_REQUIRE(op->is_bound_on_gpu, LW_ERROR_STATE,
             "this %s operator has no tensors: run needs a successful setup call first",
             lw_kind_name(op->kind));
  return lw_cuda_run(op->cuda, context != NULL ? context->cuda_stream : NULL);
}

lw_status lw_run(lw_operator* op, const lw_context* context) {
  LW_REQUIRE_POINTER(op);
  if (LW_UNLIKELY(op->job == NULL)) return run_without_job(op, context);
  return lw_run_job(op->job, op->argument, op->work, context, &op->history);
}

void lw_destroy(lw_operator* op) {
  if (op == NULL) return;
  if (op->cuda != NULL) lw_cuda_close(op->cuda);
  lw_release(op->partial_sums.memory);
  lw_release(op->waiting.memory);
  lw_release(op);
}
