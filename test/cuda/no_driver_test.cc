// The real runtime, with no driver or with every GPU hidden.
#include "support/suite.h"

namespace lwtest {
namespace {

template <class Config>
AssertionResult RefusedOnCuda(Config config) {
  config.device = LW_CUDA;
  Operator op;
  const lw_status status = Create(config, op);
  if (op != nullptr) return Right("there is an operator");
  return Refused(status, LW_ERROR_DEVICE, {"could not find a device", "cudaError"});
}

TEST(WithoutAGpu, CreateSaysWhyAndTheCpuStillWorks) {
  const Tensor x = Vector({-1, 2});
  Chain chain;
  chain.Output(chain.Step(Function(LW_RELU), chain.Input(x)), Like(x));
  EXPECT_TRUE(RefusedOnCuda(UnaryConfig(Function(LW_RELU))));
  EXPECT_TRUE(RefusedOnCuda(BinaryConfig(LW_ADD)));
  EXPECT_TRUE(RefusedOnCuda(FullBatchNorm(x.View({2, 1}), 1, true).config()));
  EXPECT_TRUE(RefusedOnCuda(chain.config()));
  EXPECT_TRUE(Holds(Unary(Function(LW_RELU), x), {0, 2}));
}

}  // namespace
}  // namespace lwtest
