#include "support/suite.h"

namespace lwtest {
namespace {

// Forward, then backward from the statistics that it saved.
AssertionResult RightBothWays(Checker& check, const BatchNorm& norm) {
  const Fault fault = check.Forward(norm);
  return Right(fault.empty() ? check.Backward(norm) : fault);
}

// Training without scale and bias, from a running mean of 0 and variance of 1.
BatchNorm Plain(const Tensor& x, int32_t axis = 1) {
  BatchNorm norm = FullBatchNorm(x, axis, true);
  norm.scale = norm.bias = {};
  norm.new_running_mean = norm.running_mean.Fill(0, 0, 0);
  norm.new_running_var = norm.running_var.Fill(0, 1, 1);
  return norm;
}

BatchNorm OneChannel(const Values& x, Type type = kF32) {
  return Plain(Vector(x, type).View({static_cast<int64_t>(x.size()), 1}));
}

class BatchNormIn : public testing::TestWithParam<bool> {
 protected:
  const bool training = GetParam();
  Checker check;
};
INSTANTIATE_TEST_SUITE_P(, BatchNormIn, testing::Bool(),
                         [](const auto& test) { return test.param ? "training" : "inference"; });

TEST_P(BatchNormIn, BothLayoutsAtEveryCorner) {
  int turn = 0;
  for (const int channels : {1, 2, 3, 4, 5, 8, 16, 17, 24, 64, 67, 256, 1030}) {
    for (const int values : {1, 2, 3, 4, 7, 16, 17, 49, 64, 300, 1025, 4100}) {
      const int batch = std::clamp(6000 / (channels * values), 2, 1100);
      if (channels * values > 9000 || !Sampled()) continue;
      const Type type = kFloatTypes[turn++ % 5 % 3];
      const Tensor x = Tensor(type, {batch, channels, values}).Fill(turn);
      ASSERT_TRUE(RightBothWays(check, FullBatchNorm(x, 1, training)));
      ASSERT_TRUE(
          RightBothWays(check, FullBatchNorm(x.View({batch, values, channels}), -1, training)));
    }
  }
}

TEST_P(BatchNormIn, LargeChannelsInLongRows) {
  if (!Sampled()) GTEST_SKIP();
  BatchNorm norm = FullBatchNorm(Tensor(kF32, {41, 16, 301}).Fill(1), 1, training);
  ASSERT_TRUE(RightBothWays(check, norm));
  norm.activation = Function(LW_HARDSWISH);
  ASSERT_TRUE(RightBothWays(check, norm));
}

// Coefficients that repeat every three or four vectors stay in registers, from any alignment.
TEST_P(BatchNormIn, ShortPeriodsAtEveryAlignment) {
  size_t margin = 0;
  for (const int channels : {2, 3, 6, 12, 16, 24, 32, 48, 64}) {
    for (const lw_unary_op activation : {LW_NO_ACTIVATION, LW_RELU, LW_SILU}) {
      if (!Sampled()) continue;
      const Shape shape = {9000 / channels + 1, channels};
      BatchNorm norm = FullBatchNorm(Tensor(kF32, shape).Fill(channels), 1, training);
      if (activation != LW_NO_ACTIVATION) norm.activation = Function(activation);
      norm.y = Tensor(kF32, shape, {}, {++margin, 0});
      norm.dx = Tensor(kF32, shape, {}, {0, margin});
      ASSERT_TRUE(RightBothWays(check, norm));
    }
  }
}

TEST_P(BatchNormIn, EveryActivationWithAResidual) {
  for (const auto& [name, f] : kUnaryFunctions) {
    for (const int32_t axis : {1, -1}) {
      BatchNorm norm = FullBatchNorm(Tensor(kF32, {3, 5, 19}).Fill(1, -1, 1), axis, training);
      const double lift = LowestSmoothInput(f.op) > 0 ? 9 : 0;
      norm.activation = f;
      norm.residual = Like(norm.x).Fill(2, lift - 1, lift + 1);
      norm.dresidual = Like(norm.x);
      ASSERT_TRUE(RightBothWays(check, norm));
    }
  }
}

TEST_P(BatchNormIn, InPlaceOfEachInput) {
  for (const int32_t axis : {1, -1}) {
    for (int choice = 0; choice < 16; choice++) {
      if (!Sampled()) continue;
      BatchNorm norm = FullBatchNorm(Tensor(kF32, {4, 6, 70}).Fill(1), axis, training);
      norm.activation = Function(axis == 1 ? LW_RELU : LW_SILU);
      norm.residual = Like(norm.x).Fill(2);
      Forward(norm);
      const Tensor places[] = {norm.x, norm.residual, norm.dy, norm.y};
      norm.dx = places[choice % 4];
      norm.dresidual = choice / 4 == choice % 4 ? Like(norm.x) : places[choice / 4];
      ASSERT_TRUE(Right(check.Backward(norm)));
      norm.y = places[choice % 2];
      ASSERT_TRUE(Right(check.Forward(norm)));
    }
  }
}

TEST_P(BatchNormIn, RandomForwardPasses) {
  EXPECT_TRUE(RightInRandomScenes(250, [&](Checker& checker, Scene& scene) {
    return BatchNormCase(checker, scene, training);
  }));
}

TEST_P(BatchNormIn, RandomBackwardPasses) {
  EXPECT_TRUE(RightInRandomScenes(250, [&](Checker& checker, Scene& scene) {
    return BatchNormBackwardCase(checker, scene, training);
  }));
}

TEST_P(BatchNormIn, GradientsMatchFiniteDifferences) {
  BatchNorm norm = FullBatchNorm(Tensor(kF32, {3, 2, 4}).Fill(1, -2, 2), 1, training);
  norm.activation = Function(LW_TANH);
  norm.residual = Like(norm.x).Fill(2, -1, 1);
  norm.dresidual = Like(norm.x);
  Forward(norm);
  Backward(norm);
  const auto loss = [&] {
    Forward(norm);
    double sum = 0;
    for (const double term : Binary(LW_MUL, norm.y, norm.dy).Read()) sum += term;
    return sum;
  };
  constexpr float kStep = 0x1p-8F;
  for (const auto& [input, gradient] : {std::pair{norm.x, norm.dx},
                                        {norm.scale, norm.dscale},
                                        {norm.bias, norm.dbias},
                                        {norm.residual, norm.dresidual}}) {
    Values slopes;
    for (size_t i = 0; i < input.count(); i++) {
      float& value = input.floats()[i];
      const float original = std::exchange(value, value + kStep);
      const double above = loss();
      value = original - kStep;
      slopes.push_back((above - loss()) / (2 * kStep));
      value = original;
    }
    EXPECT_TRUE(HoldsAbout(gradient, slopes, 3e-3));
  }
}

TEST_P(BatchNormIn, SameBitsOnOneTwoAndSevenThreads) {
  const BatchNorm norm = FullBatchNorm(Tensor(kF32, {65537, 3}).Fill(1), 1, training);
  for (const size_t threads : {2, 7}) {
    if (!Sampled()) continue;
    Checker split(SplitContext(threads));
    EXPECT_TRUE(RightBothWays(split, norm));
  }
}

TEST_P(BatchNormIn, AnyMeanKeepsTheAccuracy) {
  for (const double mean : {1e3, -1e5, 1e6}) {
    for (const Shape& shape : {Shape{2100, 3}, {9, 3, 700}, {300, 20, 2}, {2, 2, 5000}}) {
      if (!Sampled()) continue;
      BatchNorm norm = FullBatchNorm(Tensor(kF32, shape).Fill(1, mean - 1, mean + 1), 1, training);
      norm.running_mean.Fill(2, mean - 1, mean + 1);
      EXPECT_TRUE(RightBothWays(check, norm));
      norm.x.floats()[0] = 0;  // a poor guess at the mean
      EXPECT_TRUE(Right(check.Forward(norm)));
    }
  }
}

TEST_P(BatchNormIn, ArraysAreReadAtEveryRun) {
  const BatchNorm norm = FullBatchNorm(Tensor(kF32, {8, 3}).Fill(1), 1, training);
  const Operator op = Create(norm.config());
  const lw_batch_norm_args args = norm.args();
  Require(lw_setup_batch_norm(op.get(), &args));
  Require(RunAndWait(op.get()));
  for (const Tensor& array : {norm.scale, norm.bias, norm.running_mean, norm.running_var}) {
    array.Fill(7, 1, 2);
  }
  Require(RunAndWait(op.get()));
  const Values second = norm.y.Read();
  Forward(norm);
  EXPECT_TRUE(Holds(norm.y, second));
}

TEST(BatchNormValues, WorkedExample) {
  for (const bool biased : {false, true}) {
    BatchNorm norm = OneChannel({1, 2, 3, 4});
    norm.biased_running_variance = biased;
    Forward(norm);
    EXPECT_TRUE(HoldsAbout(norm.y, {-1.341635, -0.447212, 0.447212, 1.341635}, 1e-6));
    EXPECT_TRUE(HoldsAbout(norm.running_mean, {0.25}, 1e-6));
    EXPECT_TRUE(HoldsAbout(norm.running_var, {biased ? 1.025 : 1.066667}, 1e-6));
  }
}

TEST(BatchNormValues, OneAroundALargeMean) {
  for (const auto& [mean, count] : {std::pair{1e4, 2}, {1e6, 4096}}) {
    for (const int channels : {1, 3, 16}) {
      for (const Shape& strides : {Shape{0, count, 1}, Shape{0, 1, channels}}) {
        Values x(Count({channels, count}));
        Values y = x;
        for (size_t i = 0; i < x.size(); i++) {
          x[i] = i % 2 == 0 ? mean - 1 : mean + 1;
          y[i] = (x[i] - mean) * 0.999995;
        }
        BatchNorm norm = Plain(Tensor(kF32, {1, channels, count}, strides).Write(x));
        norm.biased_running_variance = true;
        norm.batch_weight = 1;
        Forward(norm);
        EXPECT_TRUE(HoldsAbout(norm.y, y, 1e-6)) << norm.x.Describe();
        EXPECT_TRUE(HoldsAbout(norm.running_var, Values(channels, 1), 1e-5));
      }
    }
  }
}

TEST(BatchNormValues, HalfPrecisionDoesNotOverflowTheVariance) {
  const BatchNorm norm = OneChannel({-200, 200}, kF16);
  Forward(norm);
  EXPECT_TRUE(Holds(norm.y, {-1, 1}));
}

TEST(BatchNormValues, AConstantChannelGivesExactlyTheBias) {
  for (const double value : {0.1, -1234.567, 1e6 + 0.3, 1e30}) {
    for (const Shape& shape : {Shape{3001, 3, 1}, {7, 3, 331}, {100, 3, 5}}) {
      const BatchNorm norm = FullBatchNorm(Tensor(kF32, shape).Fill(0, value, value), 1, true);
      Forward(norm);
      EXPECT_TRUE(HoldsAbout(norm.y, norm.bias.View({3, 1}).Read(shape), 0)) << value;
    }
  }
}

TEST(BatchNormValues, AnEmptyBatchLeavesTheRunningStatistics) {
  for (const Shape& shape : {Shape{0, 2}, {4, 2, 0}}) {
    const BatchNorm norm = Plain(Tensor(kF32, shape));
    Forward(norm);
    Backward(norm);
    EXPECT_TRUE(Holds(norm.running_mean, {0, 0}));
    EXPECT_TRUE(Holds(norm.running_var, {1, 1}));
    EXPECT_TRUE(HoldsAbout(norm.dscale, {0, 0}, 0));
    EXPECT_TRUE(HoldsAbout(norm.dbias, {0, 0}, 0));
  }
}

TEST(BatchNormValues, OneValueHasNoUnbiasedVariance) {
  BatchNorm norm = OneChannel({5});
  Checker check;
  check.Forward(norm);
  EXPECT_TRUE(Refused(check.status(), LW_ERROR_SHAPE));
  norm.biased_running_variance = true;
  Forward(norm);
  EXPECT_TRUE(HoldsAbout(norm.y, {0}, 0));
  EXPECT_TRUE(HoldsAbout(norm.running_var, {0.9}, 1e-7));

  norm.biased_running_variance = false;
  norm.running_mean = norm.running_var = norm.new_running_mean = norm.new_running_var = {};
  norm.batch_weight = 0;
  EXPECT_TRUE(Right(check.Forward(norm)));
}

TEST(BatchNormValues, ANanSpoilsItsOwnChannelOnly) {
  for (const int values : {1, 2, 5, 100}) {
    const BatchNorm norm = FullBatchNorm(Tensor(kF32, {40, 3, values}).Fill(1), 1, true);
    Forward(norm);
    Backward(norm);
    const Tensor spoiler = Vector({0, kNan, 0}).View({3, 1});
    const Values y = Binary(LW_SUB, norm.y, spoiler).Read();
    const Values dx = Binary(LW_SUB, norm.dx, spoiler).Read();
    norm.x.floats()[values] = NAN;
    Forward(norm);
    Backward(norm);
    EXPECT_TRUE(Holds(norm.y, y));
    EXPECT_TRUE(Holds(norm.dx, dx));
  }
}

}  // namespace
}  // namespace lwtest
