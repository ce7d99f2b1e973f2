// What the kernels take from CUDA and from the rest of the library. The tests' shim defines the
// part under __CUDACC__ for a host compiler.
#ifndef LW_CUDA_PLATFORM_CUH
#define LW_CUDA_PLATFORM_CUH

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "simd/scalar.h"

extern "C" {
#include "cuda/launch.h"
}

#define restrict __restrict__
#include "kernels/channels.h"
#include "math/math.h"
#include "math/quantization.h"

#ifdef __CUDACC__

#define LW_CALLED static __device__ __noinline__
#define LW_NO_UNROLL LW_PRAGMA(unroll 1)
#define LW_KERNEL_ADDRESS(...) reinterpret_cast<const void*>(__VA_ARGS__)

LW_INLINE void* shared_memory() {
  extern __shared__ float4 memory[];
  return memory;
}

// Like __syncthreads, for all the blocks of a cluster.
LW_INLINE void sync_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
#endif
}

#endif

// An array in registers is indexed only by the counters of loops like this.
#define EACH(i, count) LW_UNROLL for (int i = 0; (i) < (count); (i)++)

#endif
