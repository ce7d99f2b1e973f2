// What the operators call to run on a GPU. Without LW_HAS_CUDA, lw_cuda_open refuses, and so the
// rest is never reached.
#ifndef LW_CUDA_BACKEND_H
#define LW_CUDA_BACKEND_H

#include "base/error.h"
#include "operators/batch_norm_program.h"

// An operator's device, scratch and launches.
typedef struct lw_cuda lw_cuda;

#if LW_HAS_CUDA
#define LW_CUDA_CALL(signature) lw_status signature;
#else
#define LW_CUDA_CALL(signature)                                              \
  static inline lw_status signature {                                        \
    return LW_FAIL(LW_ERROR_UNSUPPORTED, "this build has no CUDA back end"); \
  }
#endif

// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

// Takes the calling thread's current device.
LW_CUDA_CALL(lw_cuda_open(lw_cuda** cuda))
LW_CUDA_CALL(lw_cuda_close(lw_cuda* cuda))

// Gives a dense view device memory, which lasts until the next call or lw_cuda_close.
LW_CUDA_CALL(lw_cuda_reserve_tensor(lw_cuda* cuda, lw_view* view))

// A binding starts by checking that the device can reach the views, then adds its work.
LW_CUDA_CALL(lw_cuda_start_binding(lw_cuda* cuda, const lw_view* views, size_t count))
LW_CUDA_CALL(lw_cuda_add_pass(lw_cuda* cuda, const lw_pass* pass))
// `arrays` has NULL for each one that the caller left out.
LW_CUDA_CALL(lw_cuda_add_batch_norm(lw_cuda* cuda, const lw_batch_norm_config* config,
                                    const lw_batch_norm_tensors* tensors, const lw_channels* arrays,
                                    bool is_backward))

LW_CUDA_CALL(lw_cuda_run(lw_cuda* cuda, void* stream))

// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)

#endif
