#include "support/suite.h"

namespace lwtest {
namespace {

// Points that are farther than kStep from every kink, pole and tie.
constexpr double kStep = 0x1p-7;
Values SmoothPoints(double lowest) {
  return lowest > 0 ? Values{0.7, 1.2, 1.9, 2.8} : Values{-3.4, -1.7, -0.3, 0.2, 1.3, 3.6};
}

Values CentralDifferences(const std::function<Tensor(const Tensor&)>& function, const Tensor& x) {
  const auto at = [&](double shift) { return function(Binary(LW_ADD, x, Vector({shift}))); };
  return Binary(LW_DIV, Binary(LW_SUB, at(kStep), at(-kStep)), Vector({2 * kStep})).Read();
}

Tensor Ones(const Shape& shape) { return Tensor(kF32, shape).Fill(0, 1, 1); }

class UnaryGradientOf : public testing::TestWithParam<UnaryFunction> {
 protected:
  const lw_activation f = GetParam().f;
  Checker check;
};
INSTANTIATE_TEST_SUITE_P(, UnaryGradientOf, testing::ValuesIn(kUnaryFunctions), kByName);

TEST_P(UnaryGradientOf, SpecialValuesAndAWideRange) {
  for (const Type& type : kFloatTypes) {
    for (const Tensor& x :
         {Vector(SpecialValues(), type), Tensor(type, {Scaled(4000)}).Fill(1, -10, 10),
          Tensor(type, {Scaled(1000)}).Fill(2, -80, 80)}) {
      const Tensor dy = Like(x).Fill(3, 0.25, 1);
      EXPECT_TRUE(Right(check.UnaryBackward(f, x, {}, dy, Like(x))));
    }
  }
}

TEST_P(UnaryGradientOf, FiniteDifferences) {
  const Tensor x = Vector(SmoothPoints(LowestSmoothInput(f.op)));
  const Values slopes = CentralDifferences([&](const Tensor& at) { return Unary(f, at); }, x);
  EXPECT_TRUE(HoldsAbout(UnaryGradient(f, x, Ones(x.shape())), slopes, 2e-3));
}

TEST_P(UnaryGradientOf, YAloneOrARefusal) {
  const Tensor y = Unary(f, Tensor(kF32, {301}).Fill(1, LowestSmoothInput(f.op)));
  const Fault fault = check.UnaryBackward(f, {}, y, Like(y).Fill(2), Like(y));
  if (HasDerivativeFromY(f.op)) {
    EXPECT_TRUE(Right(fault));
  } else {
    EXPECT_EQ(check.status(), LW_ERROR_ARGUMENT);
    EXPECT_NE(fault.find("needs x"), Fault::npos) << fault;
  }
}

TEST_P(UnaryGradientOf, InPlaceOfEachInput) {
  for (int replaced = 0; replaced < 3; replaced++) {
    const Tensor x = Tensor(kF32, {5, 67}).Fill(1, LowestSmoothInput(f.op));
    const Tensor inputs[] = {x, Unary(f, x), Like(x).Fill(2)};
    EXPECT_TRUE(Right(check.UnaryBackward(f, inputs[0], inputs[1], inputs[2], inputs[replaced])));
  }
}

TEST_P(UnaryGradientOf, FusedIntoABinaryOperator) {
  const Tensor a = Tensor(kF32, {9, 21}).Fill(1, 0.5, 2);
  const Tensor b = Tensor(kF32, {21}).Fill(2, LowestSmoothInput(f.op), 2);
  for (const lw_binary_op op : {LW_ADD, LW_MUL}) {
    EXPECT_TRUE(Right(check.BinaryBackward(op, a, b, Like(a).Fill(3), Like(a), Like(b), f)));
  }
}

TEST_P(UnaryGradientOf, RandomViews) {
  EXPECT_TRUE(RightInRandomScenes(
      20, [&](Checker& checker, Scene& scene) { return UnaryBackwardCase(checker, scene, f); }));
}

class BinaryGradientOf : public testing::TestWithParam<BinaryFunction> {
 protected:
  Tensor Operand(const Shape& shape, uint32_t seed) const {
    return Tensor(kF32, shape).Fill(seed, LowestSmoothInput(op), 3);
  }

  const lw_binary_op op = GetParam().op;
  Checker check;
};
INSTANTIATE_TEST_SUITE_P(, BinaryGradientOf, testing::ValuesIn(kBinaryFunctions), kByName);

TEST_P(BinaryGradientOf, FiniteDifferences) {
  const Tensor a = Vector(SmoothPoints(LowestSmoothInput(op)));
  const Tensor b = Like(a).Fill(0, 1.1, 1.1);
  const auto [da, db] = BinaryGradients(op, a, b, Ones(a.shape()));
  const auto of_a = [&](const Tensor& at) { return Binary(op, at, b); };
  const auto of_b = [&](const Tensor& at) { return Binary(op, a, at); };
  EXPECT_TRUE(HoldsAbout(da, CentralDifferences(of_a, a), 2e-3));
  EXPECT_TRUE(HoldsAbout(db, CentralDifferences(of_b, b), 2e-3));
}

TEST_P(BinaryGradientOf, EveryPairOfBroadcastMasksUpToRankFour) {
  const Shape full = {3, 2, 5, 7};
  for (int masks = 0; masks < 256; masks++) {
    if (!Sampled()) continue;
    const Tensor a = Operand(Masked(full, masks), 1);
    const Tensor b = Operand(Masked(full, masks >> 4), 2);
    const Tensor dy = Operand(Broadcast(a.shape(), b.shape()), 3);
    ASSERT_TRUE(Right(check.BinaryBackward(op, a, b, dy, Like(a), Like(b))));
  }
}

TEST_P(BinaryGradientOf, InPlaceOfEachInput) {
  const Shape full = {45, 70};
  for (const Shape& b_shape : {full, Shape{70}, Shape{45, 1}, Shape{}}) {
    for (int choice = 0; choice < 16; choice++) {
      if (!Sampled()) continue;
      const Tensor inputs[] = {Operand(full, 1), Operand(b_shape, 2), Operand(full, 3)};
      const auto output = [&](int i, const Shape& shape) {
        return i < 3 && inputs[i].shape() == shape ? inputs[i] : Tensor(kF32, shape);
      };
      const Tensor da = output(choice % 4, full);
      const Tensor db = output(choice / 4 == choice % 4 ? 3 : choice / 4, b_shape);
      ASSERT_TRUE(Right(check.BinaryBackward(op, inputs[0], inputs[1], inputs[2], da, db)));
    }
  }
}

// Each operand is still needed after the other's gradient, which overwrites it, is known.
TEST_P(BinaryGradientOf, InPlaceOnPartialVectors) {
  for (int64_t n = 1; n <= 5; n++) {
    const Tensor a = Operand({n}, 1);
    const Tensor b = Operand({n}, 2);
    const Tensor dy = Operand({n}, 3);
    ASSERT_TRUE(Right(check.BinaryBackward(op, a, b, dy, a, b)));
  }
}

TEST_P(BinaryGradientOf, AFactorPerColumnOrPerRow) {
  const lw_binary_op op = GetParam().op;
  Checker check;
  for (const int columns : {3, 16, 24, 32, 64, 301}) {
    const int rows = 9000 / columns;
    for (const Shape& shape : {Shape{columns}, Shape{rows, 1}}) {
      if (!Sampled()) continue;
      const Tensor full = Tensor(kF32, {rows, columns}).Fill(1, 0.5, 3);
      const Tensor dy = Like(full).Fill(2);
      const Tensor small = Tensor(kF32, shape).Fill(3, 0.5, 3);
      const Tensor repeated = small.View(shape, Shape(shape.size(), 0));
      ASSERT_TRUE(Right(check.BinaryBackward(op, full, small, dy, Like(full), Like(small))));
      ASSERT_TRUE(Right(check.BinaryBackward(op, small, full, dy, Like(small), Like(full))));
      ASSERT_TRUE(Right(check.BinaryBackward(op, full, repeated, dy, Like(full), Like(small))));
      ASSERT_TRUE(Right(check.BinaryBackward(op, full, small, dy, dy, small)));
    }
  }
}

TEST_P(BinaryGradientOf, RandomViews) {
  EXPECT_TRUE(RightInRandomScenes(
      100, [&](Checker& checker, Scene& scene) { return BinaryBackwardCase(checker, scene, op); }));
}

AssertionResult GradientIs(lw_activation f, const Values& x, double dy, const Values& dx) {
  return HoldsAbout(UnaryGradient(f, Vector(x), Vector(Values(x.size(), dy))), dx, 0);
}

TEST(GradientValues, Kinks) {
  EXPECT_TRUE(GradientIs(Function(LW_HARDSWISH), {-3, 3}, 2, {0, 2}));
  EXPECT_TRUE(GradientIs(Function(LW_SOFTPLUS), {90}, 1, {1}));
  EXPECT_TRUE(GradientIs(Function(LW_RELU), {0, -0.0}, 2, {0, 0}));
  EXPECT_TRUE(GradientIs(Function(LW_ABS), {0, -0.0}, 2, {0, 0}));
  EXPECT_TRUE(GradientIs({LW_CLAMP, -1, 6}, {-1, 0, 6}, 2, {0, 2, 0}));
  EXPECT_TRUE(GradientIs({LW_LEAKY_RELU, 0.25F, 0}, {0}, 2, {0.5}));
  EXPECT_TRUE(
      Holds(BinaryGradients(LW_PRELU, Vector({0}), Vector({0.25}), Vector({2})).first, {0.5}));
}

TEST(GradientValues, ZeroBySelectionBeatsAnInfiniteDy) {
  EXPECT_TRUE(GradientIs(Function(LW_RELU), {-1, 1}, kInfinity, {0, kInfinity}));
  EXPECT_TRUE(GradientIs({LW_CLAMP, -1, 6}, {-2, 7}, kInfinity, {0, 0}));
  for (const lw_unary_op op : {LW_FLOOR, LW_CEIL, LW_ROUND, LW_SIGN}) {
    EXPECT_TRUE(GradientIs(Function(op), {-1, 0, 0.5}, kInfinity, {0, 0, 0}));
  }
  const auto [da, db] = BinaryGradients(LW_ADD, Vector({-3, -2}), Vector({1}),
                                        Vector({kInfinity, kInfinity}), Function(LW_RELU));
  EXPECT_TRUE(HoldsAbout(da, {0, 0}, 0));
  EXPECT_TRUE(HoldsAbout(db, {0}, 0));
}

TEST(GradientValues, MinAndMaxGiveAllToTheWinnerAndHalfToATie) {
  const Tensor low = Vector({1, 5});
  const Tensor high = Vector({2, 5});
  const Tensor dy = Vector({kInfinity, 3});
  for (const auto& [winner, loser] :
       {BinaryGradients(LW_MIN, low, high, dy), BinaryGradients(LW_MAX, high, low, dy)}) {
    EXPECT_TRUE(HoldsAbout(winner, {kInfinity, 1.5}, 0));
    EXPECT_TRUE(HoldsAbout(loser, {0, 1.5}, 0));
  }
}

TEST(GradientValues, NanInNanOut) {
  for (const lw_unary_op op :
       {LW_ELU, LW_SIGMOID, LW_TANH, LW_GELU, LW_GELU_TANH, LW_SILU, LW_SOFTPLUS, LW_MISH,
        LW_SQUARE, LW_SQRT, LW_RSQRT, LW_RECIPROCAL, LW_EXP, LW_LOG, LW_ERF, LW_SIN, LW_COS}) {
    EXPECT_TRUE(GradientIs(Function(op), {kNan}, 1, {kNan})) << Name(Function(op));
    EXPECT_TRUE(GradientIs(Function(op), {1}, kNan, {kNan})) << Name(Function(op));
  }
}

TEST(GradientSums, OverNoElementsAreZero) {
  const Tensor empty(kF32, {0, 3});
  EXPECT_TRUE(Holds(BinaryGradients(LW_MUL, empty, Vector({1, 2, 3}), empty).second, {0, 0, 0}));
}

// Adding 0.1 one term at a time is off by thousands of ULP at these lengths.
TEST(GradientSums, AreAsAccurateAsPairwiseSummation) {
  const int rows = Scaled(1 << 18);
  for (const auto& [full, part] : {std::pair<Shape, Shape>{{rows, 4}, {}},
                                   {{rows, 3}, {3}},
                                   {{3, rows}, {3, 1}},
                                   {{rows / 16, 70}, {70}},
                                   {{rows / 8, 2, 9}, {2, 1}}}) {
    const Tensor dy = Tensor(kF32, full).Fill(0, 0.1, 0.1);
    const Tensor db = BinaryGradients(LW_ADD, dy, Ones(part), dy).second;
    const double terms = static_cast<double>(dy.count()) / static_cast<double>(db.count());
    const double sum = terms * 0.1F;
    EXPECT_TRUE(HoldsAbout(db, Values(db.count(), sum), std::log2(terms) * 0x1p-24 * sum))
        << dy.Describe();
  }
}

// Rows of a strided view are not joined into longer ones, so their ends are partial vectors.
TEST(GradientSums, AreAsAccurateInTheRaggedEndOfARow) {
  Checker check;
  for (int channels = 1; channels <= 70; channels++) {
    if (!Sampled()) continue;
    const Tensor dy = Tensor(kF32, {256, channels}, {0, 1}).Fill(channels);
    BatchNorm norm = FullBatchNorm(Tensor(kF32, dy.shape(), {2 * channels, 2}).Fill(1), 1, false);
    norm.dy = dy;
    ASSERT_TRUE(Right(check.Backward(norm)));
  }
}

TEST(GradientSums, AddAndSubNeedOnlyTheShapesOfTheirOperands) {
  const Tensor dy = Vector({1, 2, 3, 4, 5, 6}).View({2, 3});
  const Tensor da = Like(dy);
  const Tensor db(kF32, {3});
  const lw_input a = {nullptr, 2, da.shape().data(), nullptr};
  const lw_input b = {nullptr, 1, db.shape().data(), nullptr};
  for (const auto& [op, sign] : {std::pair{LW_ADD, 1.0}, {LW_SUB, -1.0}}) {
    const Operator binary = Create(BinaryConfig(op));
    Require(lw_setup_binary_backward(binary.get(), a, b, dy.in(), da.out(), db.out()));
    Require(RunAndWait(binary.get()));
    EXPECT_TRUE(Holds(da, dy.Read()));
    EXPECT_TRUE(Holds(db, {5 * sign, 7 * sign, 9 * sign}));
  }
  for (const lw_binary_config& config :
       {BinaryConfig(LW_MUL), BinaryConfig(LW_ADD, Function(LW_RELU))}) {
    EXPECT_TRUE(
        Refused(lw_setup_binary_backward(Create(config).get(), a, b, dy.in(), da.out(), db.out()),
                LW_ERROR_ARGUMENT));
  }
}

}  // namespace
}  // namespace lwtest
