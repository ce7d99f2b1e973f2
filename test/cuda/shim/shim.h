// A GPU made of fibers: it runs the library's own kernel source, with the library's own launches.
#ifndef LW_TEST_CUDA_SHIM_SHIM_H
#define LW_TEST_CUDA_SHIM_SHIM_H

#include <cuda_runtime_api.h>

#include <map>
#include <vector>

namespace shim {

// ---- For tests ---------------------------------------------------------------------------------

struct Launch {
  cudaLaunchConfig_t config;
  unsigned cluster;
  int device;
};

struct Machine {
  int multiprocessors;
  bool has_clusters;
  bool runs_kernels = true;
  bool reaches_host_memory = false;
  int current_device = 0;
  cudaError_t next_allocation = cudaSuccess, next_launch = cudaSuccess;
  // What lookups find from these addresses on, up to the given end. All else is managed memory.
  struct Region {
    const void* end;
    cudaPointerAttributes attributes;
  };
  std::map<const void*, Region> regions = {};

  std::vector<Launch> launches = {};  // the latest few
  size_t blocking_calls = 0;          // allocations, loads and waits
  size_t largest_allocation = 0;
};

// 132 multiprocessors with clusters, or with LANEWISE_SHIM_GPU=small, 3 without.
Machine& machine();

size_t live_allocations();

// ---- For kernels -------------------------------------------------------------------------------

using Kernel = void (*)(const void* arguments);

// Aborts if the threads of a block do not all come to the same barriers.
void RunGrid(const Launch& launch, Kernel kernel, const void* arguments);

inline uint3 thread_index, block_index;
inline void* block_memory;

// Returns whether any thread of the block voted.
bool Barrier(int source_line, bool vote, bool for_cluster);

}  // namespace shim

#endif
