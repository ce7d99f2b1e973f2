// Instantiates the kernels. There is no launch syntax here, so a host compiler can read it too.
#include "cuda/batch_norm.cuh"
#include "cuda/interpreter.cuh"
#include "cuda/one_step.cuh"

#define ADDRESS(name, lanes, packs, sizes, is_general, ...) \
  case LW_KERNEL_##name: {                                  \
    using F = form<lanes, packs, sizes, is_general>;        \
    return LW_KERNEL_ADDRESS(__VA_ARGS__);                  \
  }

const void* lw_cuda_kernel_address(lw_cuda_kernel kernel) {
  switch (kernel) {
    LW_CUDA_KERNELS(ADDRESS)
    default: return nullptr;
  }
}
