// The suites' device on a real GPU, and what only a real GPU can show.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>

#include "support/suite.h"
#include "support/workloads.h"

namespace lwtest {
namespace {

void RequireCuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

class GpuOrSkip : public testing::Environment {
  void SetUp() override {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess) return;
    std::printf("No GPU: %s\n", cudaGetErrorString(error));
    std::exit(77);
  }
};
[[maybe_unused]] const auto* const environment = testing::AddGlobalTestEnvironment(new GpuOrSkip);

TEST(Gpu, EveryOperatorCanBeCapturedInAGraph) {
  cudaStream_t stream = nullptr;
  RequireCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  lw_context context = {};
  context.cuda_stream = stream;
  for (const Shape& shape : {Shape{4, 3, 8}, {40, 2, 1000}, {300, 2, 1000}}) {
    for (const Workload& work : Workloads(Tensor(kF32, shape).Fill(1))) {
      const Operator op = work.Bind();
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t executable = nullptr;
      RequireCuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
      Require(lw_run(op.get(), &context));
      RequireCuda(cudaStreamEndCapture(stream, &graph));
      RequireCuda(cudaGraphInstantiate(&executable, graph, 0));

      Require(RunAndWait(op.get()));
      const Bits expected = work.result.ReadBits();
      std::memset(work.result.memory(), 0, work.result.memory_size());
      for (int replay = 0; replay < 2; replay++) RequireCuda(cudaGraphLaunch(executable, stream));
      RequireCuda(cudaStreamSynchronize(stream));
      EXPECT_TRUE(work.result.ReadBits() == expected) << work.name;
      RequireCuda(cudaGraphExecDestroy(executable));
      RequireCuda(cudaGraphDestroy(graph));
    }
  }
  RequireCuda(cudaStreamDestroy(stream));
}

TEST(Gpu, TakesDeviceMemoryAndHostMemoryOnlyIfItCanReachIt) {
  int reaches_host = 0;
  RequireCuda(cudaDeviceGetAttribute(&reaches_host, cudaDevAttrPageableMemoryAccess, 0));
  float host = -3;
  void* device = nullptr;
  RequireCuda(cudaMalloc(&device, sizeof host));
  RequireCuda(cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice));
  const Tensor y(kF32, {});
  const Operator op = Create(UnaryConfig(Function(LW_ABS)));
  for (const void* x : {device, static_cast<void*>(&host)}) {
    const lw_status status = lw_setup_unary(op.get(), {x, 0, nullptr, nullptr}, y.out());
    if (x == device || reaches_host) {
      Require(status);
      Require(RunAndWait(op.get()));
      EXPECT_TRUE(Holds(y, {3}));
    } else {
      EXPECT_TRUE(Refused(status, LW_ERROR_ARGUMENT, {"x: device 0 cannot reach"}));
    }
  }
  RequireCuda(cudaFree(device));
}

}  // namespace

lw_device Device() { return LW_CUDA; }
bool Offers(lw_dtype /*dtype*/) { return true; }
bool FlushesSubnormals() { return false; }

// Small blocks are pinned and used again: allocating or migrating them would outlast their tests.
Memory Allocate(size_t bytes, Edge edge) {
  void* block = nullptr;
  if (bytes > size_t{1} << 22) {
    RequireCuda(cudaMallocManaged(&block, bytes));
    return {static_cast<unsigned char*>(block), cudaFree};
  }
  static auto& spares = *new std::multimap<size_t, void*>;
  size_t size = 256;
  while (size < bytes) size *= 2;
  if (const auto spare = spares.extract(size)) {
    block = spare.mapped();
  } else {
    RequireCuda(cudaMallocHost(&block, size));
  }
  return {static_cast<unsigned char*>(block) + (edge == Edge::kEnd ? size - bytes : 0),
          [=](unsigned char*) { spares.emplace(size, block); }};
}

lw_status RunAndWait(lw_operator* op, const lw_context* context) {
  const lw_status status = lw_run(op, context);
  RequireCuda(cudaDeviceSynchronize());
  return status;
}

}  // namespace lwtest
