#include "support/suite.h"

namespace lwtest {
namespace {

class UnaryOperator : public testing::TestWithParam<UnaryFunction> {
 protected:
  const lw_activation f = GetParam().f;
  Checker check;
};
INSTANTIATE_TEST_SUITE_P(, UnaryOperator, testing::ValuesIn(kUnaryFunctions), kByName);

TEST_P(UnaryOperator, SpecialValuesAndEveryMagnitude) {
  Random random(1);
  Values xs = SpecialValues();
  for (int i = 0; i < Scaled(10000); i++) {
    xs.insert(xs.end(), {kF32.Decode(random.Bits()), kF32.Round(random.Uniform(-20, 20))});
  }
  xs = WithoutFlushed(xs);
  const Values ys = Unary(f, Vector(xs)).Read();
  for (size_t i = 0; i < xs.size(); i++) {
    ASSERT_TRUE(kF32.Accepts(Apply(f, {xs[i]}), ys[i]) && reference::InRange(f.op, xs[i], ys[i]))
        << Text("f(", xs[i], ") is ", ys[i], ", not ", reference::Value(f, xs[i]));
  }
}

TEST_P(UnaryOperator, EveryNarrowInput) {
  for (const Type& type : OfferedTypes()) {
    if (type.dtype == LW_F32) continue;
    const Tensor x = EveryValue(type);
    EXPECT_TRUE(Right(check.Unary(f, x, Like(x))));
    if (!type.quantized()) continue;
    EXPECT_TRUE(Right(check.Unary(f, x, Tensor({type.dtype, {0.0123F, 9}}, x.shape()))));
  }
}

TEST_P(UnaryOperator, EveryShortLengthBetweenGuardPages) {
  for (const Type& type : OfferedTypes()) {
    for (int length = 0; length <= 132; length++) {
      if (!Sampled()) continue;
      for (const Margins margins : {Margins{0, 1}, Margins{1, 0}}) {
        const Tensor x = Tensor(type, {length}, {}, margins).Fill(length);
        ASSERT_TRUE(Right(check.Unary(f, x, Tensor(type, {length}, {}, margins))));
      }
    }
  }
}

TEST_P(UnaryOperator, RandomViews) {
  EXPECT_TRUE(RightInRandomScenes(
      40, [&](Checker& checker, Scene& scene) { return UnaryCase(checker, scene, f); }));
}

// Special values are mixed in, since a vector that holds one may take another path.
TEST_P(UnaryOperator, BitsDependOnNeitherPositionNorStrides) {
  Random random(2);
  const Values special = SpecialValues();
  Values xs(Count({19, 35}));
  for (double& x : xs) x = random.OneIn(12) ? random.Pick(special) : random.Uniform(-9, 9);
  Values one_by_one;
  for (const double x : xs) one_by_one.push_back(Unary(f, Vector({x})).Read()[0]);
  for (const Shape& strides : {Shape{35, 1}, {1, 19}, {-37, 1}, {105, 3}, {35, -1}}) {
    const Tensor x = Tensor(kF32, {19, 35}, strides, {3, 0}).Write(xs);
    EXPECT_TRUE(Holds(Unary(f, x), one_by_one)) << x.Describe();
  }
}

TEST(UnaryValues, SigmoidOfCopiesHasTheSameBitsEverywhere) {
  const double first = Unary(Function(LW_SIGMOID), Vector({0.7})).Read()[0];
  for (size_t n = 1; n <= 65; n++) {
    EXPECT_TRUE(Holds(Unary(Function(LW_SIGMOID), Vector(Values(n, 0.7))), Values(n, first)));
  }
}

TEST(UnaryValues, Tails) {
  EXPECT_TRUE(HoldsAbout(Unary(Function(LW_SIGMOID), Vector({-18})), {1.523e-8}, 1e-12));
  EXPECT_TRUE(HoldsAbout(Unary(Function(LW_GELU), Vector({-5.5})), {-1.0444e-7}, 1.1e-10));
  EXPECT_TRUE(HoldsAbout(Unary(Function(LW_SOFTPLUS), Vector({-18})), {1.523e-8}, 1e-12));
  EXPECT_TRUE(Holds(Unary(Function(LW_SOFTPLUS), Vector({90})), {90}));
}

TEST(UnaryValues, InfinitiesGiveTheLimit) {
  const Tensor x = Vector({-kInfinity, kInfinity});
  for (const lw_unary_op op :
       {LW_GELU, LW_GELU_TANH, LW_SILU, LW_MISH, LW_HARDSWISH, LW_SOFTPLUS, LW_EXP}) {
    EXPECT_TRUE(HoldsAbout(Unary(Function(op), x), {0, kInfinity}, 0)) << Name(Function(op));
  }
  EXPECT_TRUE(Holds(Unary(Function(LW_SIGMOID), x), {0, 1}));
  EXPECT_TRUE(Holds(Unary(Function(LW_TANH), x), {-1, 1}));
  EXPECT_TRUE(Holds(Unary(Function(LW_ERF), x), {-1, 1}));
  EXPECT_TRUE(Holds(Unary(Function(LW_SQRT), x), {kNan, kInfinity}));
  EXPECT_TRUE(Holds(Unary(Function(LW_RSQRT), x), {kNan, 0}));
  EXPECT_TRUE(Holds(Unary(Function(LW_LOG), Vector({0, -0.0})), {-kInfinity, -kInfinity}));
}

TEST(UnaryValues, ExactFunctionsKeepTheSignOfZero) {
  const Values xs = {0, -0.0, 0.25, -0.25, 0.5, -0.5, kInfinity, -kInfinity};
  for (const lw_unary_op op : {LW_IDENTITY, LW_ABS, LW_NEG, LW_SQUARE, LW_SQRT, LW_RECIPROCAL,
                               LW_FLOOR, LW_CEIL, LW_ROUND, LW_LEAKY_RELU}) {
    Values ys = xs;
    for (double& y : ys) y = reference::Value(Function(op), y);
    EXPECT_TRUE(Holds(Unary(Function(op), Vector(xs)), ys)) << Name(Function(op));
  }
}

TEST(UnaryValues, ClampBoundsMayBeInfinite) {
  const Tensor x = Vector({-kInfinity, -2, 2, kInfinity, kNan});
  EXPECT_TRUE(Holds(Unary({LW_CLAMP, -INFINITY, 1}, x), {-kInfinity, -2, 1, 1, kNan}));
  EXPECT_TRUE(Holds(Unary({LW_CLAMP, 0, INFINITY}, x), {0, 0, 2, kInfinity, kNan}));
}

TEST(UnaryViews, ElementsAFewPlacesApart) {
  Checker check;
  for (const int64_t step : {2, 3, 4, 5}) {
    for (const int64_t columns : {15, 16, 17, 23, 70}) {
      const Tensor spaced = Tensor(kF32, {3, columns}, {step * columns + 1, step}).Fill(step);
      const Tensor dense = Like(spaced);
      for (const lw_unary_op op : {LW_IDENTITY, LW_NEG}) {
        ASSERT_TRUE(Right(check.Unary(Function(op), spaced, dense)));
        ASSERT_TRUE(Right(check.Unary(Function(op), dense, spaced)));
      }
    }
  }
}

TEST(UnaryViews, TransposesAroundEachTileSize) {
  Checker check;
  for (const Type& type : OfferedTypes()) {
    for (const int rows : {2, 3, 4, 7, 8, 15, 16, 17, 33, 64, 131}) {
      for (const int columns : {2, 3, 5, 8, 16, 17, 31, 65, 130}) {
        if (!Sampled()) continue;
        const Tensor x = Tensor(type, {rows, columns}, {1, rows}).Fill(rows);
        ASSERT_TRUE(Right(check.Unary(Function(LW_IDENTITY), x, Like(x))));
      }
    }
  }
}

}  // namespace
}  // namespace lwtest
