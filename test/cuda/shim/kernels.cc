// The library's kernels, compiled for the host, and the device functions that they use.
#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <utility>

#include "base/compiler.h"
#include "shim/shim.h"

// Left to itself, the compiler inlines and unrolls less, and finishes several times sooner.
#undef LW_INLINE
#undef LW_UNROLL
#define LW_INLINE [[maybe_unused]] static inline
#define LW_UNROLL
#define LW_NO_UNROLL
#define LW_CALLED static
#ifndef FP_FAST_FMAF
#define FP_FAST_FMAF 1  // a GPU fuses where src/math asks for it
#endif

#undef __grid_constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define threadIdx shim::thread_index
#define blockIdx shim::block_index
#define __syncthreads() shim::Barrier(__LINE__, false, false)
#define __syncthreads_or(vote) shim::Barrier(__LINE__, (vote) != 0, false)
#define sync_cluster() shim::Barrier(__LINE__, false, true)

namespace {

void* shared_memory() { return shim::block_memory; }
void __threadfence() {}
double __ldcg(const double* from) { return *from; }
int __float2int_rn(float x) { return static_cast<int>(std::lrint(x)); }
uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }
uint64_t __umul64hi(uint64_t a, uint64_t b) { return static_cast<__uint128_t>(a) * b >> 64; }

unsigned atomicInc(unsigned* counter, unsigned limit) {
  return std::exchange(*counter, *counter >= limit ? 0 : *counter + 1);
}

template <class Arguments>
const Arguments* ArgumentsOf(void (*)(Arguments));

template <auto kKernel>
void Enter(const void* arguments) {
  kKernel(*static_cast<decltype(ArgumentsOf(kKernel))>(arguments));
}

}  // namespace

#define LW_KERNEL_ADDRESS(...) reinterpret_cast<const void*>(Enter<__VA_ARGS__>)

#include "cuda/kernels.cu"
