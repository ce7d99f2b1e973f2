#include "operators/operator.h"

#include "library.h"

const char* lw_kind_name(lw_kind kind) {
  static const char* const names[] = {"unary", "binary", "batch norm", "chain"};
  return names[kind];
}

lw_status lw_new_operator(lw_kind kind, lw_device device, size_t size, lw_operator** op) {
  LW_REQUIRE(device == LW_CPU || device == LW_CUDA, LW_ERROR_ARGUMENT, "device %d is unknown",
             (int)device);
  LW_REQUIRE(device == LW_CPU, LW_ERROR_UNSUPPORTED, "this build has no CUDA back end");
  LW_TRY(lw_initialize(NULL));
  void* memory = NULL;
  LW_TRY(lw_allocate(size, "an operator", &memory));
  *op = memory;
  **op = (lw_operator){.kind = kind, .device = device};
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

lw_status lw_run(lw_operator* op, const lw_context* context) {
  LW_REQUIRE_POINTER(op);
  LW_REQUIRE(op->job != NULL, LW_ERROR_STATE,
             "this %s operator has no tensors: run needs a successful setup call first",
             lw_kind_name(op->kind));
  return lw_run_job(op->job, op->argument, op->work, context, &op->tuner);
}

void lw_destroy(lw_operator* op) {
  if (op == NULL) return;
  lw_release(op->partial_sums.memory);
  lw_release(op->waiting.memory);
  lw_release(op);
}
