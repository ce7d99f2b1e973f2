// How the library uses the CUDA runtime, as the shim records it.
#include "shim/shim.h"
#include "support/suite.h"
#include "support/workloads.h"

namespace lwtest {
namespace {

class Runtime : public testing::Test {
 protected:
  ~Runtime() override { machine = before; }

  void Mark(const Tensor& tensor, size_t from_byte, cudaMemoryType type) {
    cudaPointerAttributes attributes = {};
    attributes.type = type;
    attributes.device = 1;
    machine.regions = {
        {tensor.memory() + from_byte, {tensor.memory() + tensor.memory_size(), attributes}}};
  }

  shim::Machine& machine = shim::machine();
  const shim::Machine before = machine;
  const Tensor x = Tensor(kF32, {30, 2, 400}).Fill(1);
};

TEST_F(Runtime, ARunOnlyEnqueuesOnItsStreamAndDevice) {
  int stream = 0;
  lw_context context = {};
  context.cuda_stream = &stream;
  for (const Workload& work : Workloads(x)) {
    machine.current_device = 2;
    Operator op;
    Require(work.create(op));
    machine.current_device = 1;
    Require(work.setup(op.get()));
    machine.launches.clear();
    machine.blocking_calls = 0;
    Require(lw_run(op.get(), &context));
    EXPECT_EQ(machine.blocking_calls, 0U) << work.name;
    EXPECT_FALSE(machine.launches.empty()) << work.name;
    for (const shim::Launch& launch : machine.launches) {
      EXPECT_EQ(launch.device, 2) << work.name;
      EXPECT_EQ(launch.config.stream, context.cuda_stream) << work.name;
    }
    op.reset();
    EXPECT_EQ(machine.current_device, 1) << work.name;
    EXPECT_EQ(shim::live_allocations(), 0U) << work.name;
  }
}

TEST_F(Runtime, SetupRefusesMemoryThatTheDeviceCannotReach) {
  for (const Workload& work : Workloads(x)) {
    Operator op;
    Require(work.create(op));
    Mark(work.result, 0, cudaMemoryTypeUnregistered);
    EXPECT_TRUE(Refused(work.setup(op.get()), LW_ERROR_ARGUMENT, {"cannot reach"})) << work.name;
    EXPECT_TRUE(Refused(lw_run(op.get(), nullptr), LW_ERROR_STATE)) << work.name;
  }
  const BatchNorm norm = FullBatchNorm(x, 1, false);
  const lw_batch_norm_args args = norm.args();
  Mark(norm.bias, sizeof(float), cudaMemoryTypeDevice);
  EXPECT_TRUE(Refused(lw_setup_batch_norm(Create(norm.config()).get(), &args), LW_ERROR_ARGUMENT,
                      {"bias", "another device"}));

  Mark(norm.bias, 0, cudaMemoryTypeUnregistered);
  machine.reaches_host_memory = true;
  EXPECT_EQ(lw_setup_batch_norm(Create(norm.config()).get(), &args), LW_OK);
}

TEST_F(Runtime, FailuresAreReportedAndLeaveTheOperatorUsable) {
  const BatchNorm norm = FullBatchNorm(x, 1, true);
  const lw_batch_norm_args args = norm.args();
  const Operator op = Create(norm.config());
  machine.current_device = 1;
  machine.next_allocation = cudaErrorMemoryAllocation;
  EXPECT_TRUE(Refused(lw_setup_batch_norm(op.get(), &args), LW_ERROR_MEMORY, {"scratch"}));
  EXPECT_TRUE(Refused(lw_run(op.get(), nullptr), LW_ERROR_STATE));
  Require(lw_setup_batch_norm(op.get(), &args));
  machine.next_launch = cudaErrorInvalidResourceHandle;
  EXPECT_TRUE(Refused(lw_run(op.get(), nullptr), LW_ERROR_DEVICE, {"launch"}));
  EXPECT_EQ(machine.current_device, 1);
  Require(lw_run(op.get(), nullptr));
  const Values y = norm.y.Read();
  Forward(norm);
  EXPECT_TRUE(Holds(norm.y, y));
}

}  // namespace
}  // namespace lwtest
