// Every call of the CUDA runtime.
#include "cuda/backend.h"

#include <cuda_runtime_api.h>

#include "cuda/launch.h"
#include "library.h"

typedef struct device_memory {
  void* data;
  size_t bytes;
} device_memory;

struct lw_cuda {
  int device;
  lw_gpu gpu;
  bool reaches_host_memory;  // any, even what malloc gives
  device_memory scratch, tensor;
  lw_launches launches;
};

static lw_status check(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return LW_OK;
  (void)cudaGetLastError();  // or the caller's next check would find it
  return LW_FAIL(error == cudaErrorMemoryAllocation ? LW_ERROR_MEMORY : LW_ERROR_DEVICE,
                 "CUDA could not %s: %s (%s)", action, cudaGetErrorString(error),
                 cudaGetErrorName(error));
}

// Makes the operator's device current. leave() puts the caller's back, and passes a status on.
static lw_status enter(const lw_cuda* cuda, int* callers) {
  LW_TRY(check(cudaGetDevice(callers), "find the current device"));
  if (*callers == cuda->device) return LW_OK;
  return check(cudaSetDevice(cuda->device), "switch to the operator's device");
}

static lw_status leave(const lw_cuda* cuda, int callers, lw_status status) {
  if (callers != cuda->device) LW_TRY(check(cudaSetDevice(callers), "restore the current device"));
  return status;
}

// ---- Life cycle --------------------------------------------------------------------------------

// CUDA loads a kernel when it is first used, which may allocate and wait: not a thing for a run.
static lw_status load_kernel(lw_cuda_kernel kernel, struct cudaFuncAttributes* attributes) {
  return check(cudaFuncGetAttributes(attributes, lw_cuda_kernel_address(kernel)), "load a kernel");
}

static lw_status ask(int device, enum cudaDeviceAttr attribute, int* value) {
  return check(cudaDeviceGetAttribute(value, attribute, device), "query the device");
}

lw_status lw_cuda_open(lw_cuda** cuda) {
  int device = 0;
  int multiprocessors = 0;
  int clusters = 0;
  int pageable = 0;
  struct cudaFuncAttributes kernel;
  LW_TRY(check(cudaGetDevice(&device), "find a device"));
  LW_TRY(ask(device, cudaDevAttrMultiProcessorCount, &multiprocessors));
  LW_TRY(ask(device, cudaDevAttrClusterLaunch, &clusters));
  LW_TRY(ask(device, cudaDevAttrPageableMemoryAccess, &pageable));
  LW_TRY(load_kernel(LW_KERNEL_EMPTY_NORM, &kernel));
  void* memory = NULL;
  LW_TRY(lw_allocate(sizeof(lw_cuda), "an operator's launches", &memory));
  *cuda = memory;
  // Code that was compiled for an older architecture has no cluster barrier.
  **cuda = (lw_cuda){.device = device,
                     .gpu = {(unsigned)multiprocessors, clusters && kernel.ptxVersion >= 90},
                     .reaches_host_memory = pageable};
  return LW_OK;
}

// Work in flight may still use the memory, and cudaFree does not promise to wait for it.
static lw_status release(device_memory* memory) {
  void* data = memory->data;
  if (data == NULL) return LW_OK;
  LW_TRY(check(cudaDeviceSynchronize(), "finish the work in flight"));
  *memory = (device_memory){0};
  return check(cudaFree(data), "free scratch");
}

lw_status lw_cuda_close(lw_cuda* cuda) {
  int callers = 0;
  lw_status status = enter(cuda, &callers);
  if (status == LW_OK) {
    status = release(&cuda->scratch);
    status = leave(cuda, callers, status == LW_OK ? release(&cuda->tensor) : status);
  }
  lw_release(cuda);
  return status;
}

// New memory is zero by the time this returns, whichever stream uses it next.
static lw_status reserve(device_memory* memory, size_t bytes) {
  if (bytes <= memory->bytes) return LW_OK;
  LW_TRY(release(memory));
  void* data = NULL;
  LW_TRY(check(cudaMalloc(&data, bytes), "allocate scratch"));
  memory->data = data;
  LW_TRY(check(cudaMemsetAsync(data, 0, bytes, cudaStreamPerThread), "clear scratch"));
  LW_TRY(check(cudaStreamSynchronize(cudaStreamPerThread), "clear scratch"));
  memory->bytes = bytes;
  return LW_OK;
}

lw_status lw_cuda_reserve_tensor(lw_cuda* cuda, lw_view* view) {
  int callers = 0;
  LW_TRY(enter(cuda, &callers));
  const lw_status status = reserve(&cuda->tensor, (size_t)view->high);
  view->data = cuda->tensor.data;
  return leave(cuda, callers, status);
}

// ---- Setup -------------------------------------------------------------------------------------

static lw_status check_address(const lw_cuda* cuda, const char* name, const void* address) {
  struct cudaPointerAttributes found;
  LW_TRY(check(cudaPointerGetAttributes(&found, address), "look up a pointer"));
  const bool is_own = found.type == cudaMemoryTypeDevice && found.device == cuda->device;
  const bool is_reachable = found.type == cudaMemoryTypeUnregistered
                                ? cuda->reaches_host_memory
                                : is_own || found.devicePointer == address;
  LW_REQUIRE(is_reachable, LW_ERROR_ARGUMENT, "%s: device %d cannot reach %p, which is %s", name,
             cuda->device, address,
             found.type == cudaMemoryTypeDevice ? "on another device, with no peer access"
                                                : "not device, managed or mapped memory");
  return LW_OK;
}

static lw_status check_views(const lw_cuda* cuda, const lw_view* views, size_t count) {
  for (const lw_view* view = views; view < views + count; view++) {
    if (view->data == NULL) continue;
    LW_TRY(check_address(cuda, view->name, view->data + view->low));
    LW_TRY(check_address(cuda, view->name, view->data + view->high - 1));
  }
  return LW_OK;
}

lw_status lw_cuda_start_binding(lw_cuda* cuda, const lw_view* views, size_t count) {
  cuda->launches.count = 0;
  int callers = 0;
  LW_TRY(enter(cuda, &callers));
  return leave(cuda, callers, check_views(cuda, views, count));
}

// Readies the kernel of the last launch, and the scratch of all.
static lw_status prepare(lw_cuda* cuda) {
  lw_launches* launches = &cuda->launches;
  if (launches->count == 0) return LW_OK;
  int callers = 0;
  struct cudaFuncAttributes attributes;
  LW_TRY(enter(cuda, &callers));
  lw_status status = load_kernel(launches->list[launches->count - 1].kernel, &attributes);
  if (status == LW_OK) status = reserve(&cuda->scratch, lw_scratch_bytes(launches));
  lw_place_scratch(launches, cuda->scratch.data);
  return leave(cuda, callers, status);
}

lw_status lw_cuda_add_pass(lw_cuda* cuda, const lw_pass* pass) {
  lw_launch_pass(&cuda->gpu, pass, &cuda->launches);
  return prepare(cuda);
}

lw_status lw_cuda_add_batch_norm(lw_cuda* cuda, const lw_batch_norm_config* config,
                                 const lw_batch_norm_tensors* tensors, const lw_channels* arrays,
                                 bool is_backward) {
  lw_launch_batch_norm(&cuda->gpu, config, tensors, arrays, is_backward, &cuda->launches);
  return prepare(cuda);
}

// ---- Run ---------------------------------------------------------------------------------------

static lw_status enqueue(lw_launches* launches, cudaStream_t stream) {
  for (lw_launch* launch = launches->list; launch < launches->list + launches->count; launch++) {
    const lw_walk* walk = &launch->arguments.walk;
    cudaLaunchAttribute cluster = {.id = cudaLaunchAttributeClusterDimension,
                                   .val.clusterDim = {1, launch->cluster, 1}};
    const cudaLaunchConfig_t config = {.gridDim = {walk->groups, walk->splits, 1},
                                       .blockDim = {walk->threads, 1, 1},
                                       .dynamicSmemBytes = launch->shared_bytes,
                                       .stream = stream,
                                       .attrs = &cluster,
                                       .numAttrs = launch->cluster > 1};
    void* arguments[] = {&launch->arguments};
    LW_TRY(check(cudaLaunchKernelExC(&config, lw_cuda_kernel_address(launch->kernel), arguments),
                 "launch a kernel"));
  }
  return LW_OK;
}

lw_status lw_cuda_run(lw_cuda* cuda, void* stream) {
  int callers = 0;
  LW_TRY(enter(cuda, &callers));
  return leave(cuda, callers, enqueue(&cuda->launches, stream));
}
