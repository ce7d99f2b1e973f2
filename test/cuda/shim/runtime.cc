// The CUDA runtime, as far as the library calls it. A launch runs at once.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "shim/shim.h"
#include "support/guarded_memory.h"

namespace shim {
namespace {

std::map<void*, lwtest::Memory> allocations;

// From "Technical Specifications per Compute Capability" in the CUDA C++ Programming Guide.
bool IsWithinLimits(const Launch& launch) {
  const dim3 grid = launch.config.gridDim;
  const dim3 block = launch.config.blockDim;
  return grid.x >= 1 && grid.x <= 0x7FFFFFFF && grid.y >= 1 && grid.y <= 65535 && grid.z == 1 &&
         block.x >= 1 && block.x <= 1024 && block.y == 1 && block.z == 1 &&
         launch.config.dynamicSmemBytes <= 48 << 10 &&
         launch.cluster <= (machine().has_clusters ? 8 : 1) && grid.y % launch.cluster == 0;
}

cudaError_t Block() {
  machine().blocking_calls++;
  return cudaSuccess;
}

}  // namespace

Machine& machine() {
  static const char* const name = std::getenv("LANEWISE_SHIM_GPU");
  static Machine machine =
      name != nullptr && std::string_view(name) == "small" ? Machine{3, false} : Machine{132, true};
  return machine;
}

size_t live_allocations() { return allocations.size(); }

}  // namespace shim

using shim::machine;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* cudaGetErrorName(cudaError_t /*error*/) { return "cudaError"; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "the shim refused"; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return shim::Block(); }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return shim::Block(); }

cudaError_t cudaGetDevice(int* device) {
  *device = machine().current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  machine().current_device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount: *value = machine().multiprocessors; break;
    case cudaDevAttrClusterLaunch: *value = machine().has_clusters; break;
    case cudaDevAttrPageableMemoryAccess: *value = machine().reaches_host_memory; break;
    default: return cudaErrorInvalidValue;
  }
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {};
  attributes->ptxVersion = 90;
  return shim::Block();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  *attributes = {};
  attributes->type = cudaMemoryTypeManaged;
  attributes->devicePointer = const_cast<void*>(address);
  for (const auto& [start, region] : machine().regions) {
    if (start <= address && address < region.end) *attributes = region.attributes;
  }
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  if (const cudaError_t error = std::exchange(machine().next_allocation, cudaSuccess)) return error;
  lwtest::Memory block = lwtest::AllocateGuarded((bytes + 15) / 16 * 16, lwtest::Edge::kEnd);
  *memory = std::memset(block.get(), 0xFF, bytes);
  shim::allocations[*memory] = std::move(block);
  machine().largest_allocation = std::max(machine().largest_allocation, bytes);
  return shim::Block();
}

cudaError_t cudaFree(void* memory) {
  return shim::allocations.erase(memory) == 1 ? shim::Block() : cudaErrorInvalidValue;
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t /*stream*/) {
  std::memset(memory, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  if (const cudaError_t error = std::exchange(machine().next_launch, cudaSuccess)) return error;
  const unsigned cluster = config->numAttrs > 0 ? config->attrs->val.clusterDim.y : 1;
  const shim::Launch launch = {*config, cluster, machine().current_device};
  if (!shim::IsWithinLimits(launch)) return cudaErrorInvalidConfiguration;
  if (machine().launches.size() == 64) machine().launches.clear();
  machine().launches.push_back(launch);
  if (machine().runs_kernels) {
    shim::RunGrid(launch, reinterpret_cast<shim::Kernel>(const_cast<void*>(kernel)), arguments[0]);
  }
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
