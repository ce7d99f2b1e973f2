#include "support/suite.h"

namespace lwtest {
namespace {

Tensor SpecialColumn(Type type = kF32) {
  const Tensor row = Vector(SpecialValues(), type);
  return row.View({row.shape()[0], 1});
}

class BinaryOperator : public testing::TestWithParam<BinaryFunction> {
 protected:
  const lw_binary_op op = GetParam().op;
  Checker check;
};
INSTANTIATE_TEST_SUITE_P(, BinaryOperator, testing::ValuesIn(kBinaryFunctions), kByName);

TEST_P(BinaryOperator, EveryPairOfBroadcastMasksUpToRankSix) {
  const Shape sizes = {2, 3, 2, 2, 3, 5};
  const Tensor as = Tensor(kF32, sizes).Fill(1, op == LW_POW ? 0 : -4);
  const Tensor bs = Tensor(kF32, sizes).Fill(2);
  for (int rank = 0; rank <= 6; rank++) {
    const Shape full(sizes.end() - rank, sizes.end());
    for (int masks = 0; masks < 1 << (2 * rank); masks++) {
      if (rank > 2 && !Sampled()) continue;
      const Tensor a = as.View(Masked(full, masks));
      const Tensor b = bs.View(Masked(full, masks >> rank));
      ASSERT_TRUE(Right(check.Binary(op, a, b, Tensor(kF32, Broadcast(a.shape(), b.shape())))));
    }
  }
}

TEST_P(BinaryOperator, EveryPairOfSpecialValuesInEachLoop) {
  const Tensor column = SpecialColumn();
  const Tensor row = Vector(SpecialValues());
  const Shape square = Broadcast(column.shape(), row.shape());
  for (const auto& [a, b] : {std::pair{column, row},
                             {row, column},
                             {DenseCopy(column, square), DenseCopy(row, square)}}) {
    const Tensor y(kF32, square);
    ASSERT_TRUE(Right(check.Binary(op, a, b, y)));
    if (op == LW_POW || FlushesSubnormals()) continue;
    Values exact = a.Read(square);
    const Values bs = b.Read(square);
    for (size_t i = 0; i < bs.size(); i++) exact[i] = reference::Value(op, exact[i], bs[i]);
    EXPECT_TRUE(Holds(y, exact)) << "the sign of a zero is wrong";
  }
}

TEST_P(BinaryOperator, SpecialValuesOfNarrowTypes) {
  for (const Type& type : OfferedTypes()) {
    const Tensor a = SpecialColumn(type);
    const Tensor b = Vector(SpecialValues(), type);
    const Tensor y(type, Broadcast(a.shape(), b.shape()));
    EXPECT_TRUE(Right(check.Binary(op, a, b, y)));
    EXPECT_TRUE(Right(check.Binary(op, a, b, y, Function(LW_CLAMP))));
  }
}

TEST_P(BinaryOperator, FusedActivationsGiveTheBitsOfSeparateOnes) {
  const Tensor a = SpecialColumn();
  const Tensor b = Vector(SpecialValues());
  const Tensor unfused = Binary(op, a, b);
  for (const auto& [name, f] : kUnaryFunctions) {
    if (!Sampled()) continue;
    EXPECT_TRUE(Binary(op, a, b, f).ReadBits() == Unary(f, unfused).ReadBits()) << name;
  }
}

TEST_P(BinaryOperator, ShortRowsAndShortRepeatsOnEitherSide) {
  for (int width = 1; width <= 67; width++) {
    if (!Sampled()) continue;
    const Type type = kFloatTypes[width % 4 % 3];
    const Tensor full = Tensor(type, {37, width}).Fill(1, 0, 4);
    for (const Shape& shape : {Shape{width}, Shape{37, 1}, Shape{}}) {
      const Tensor part = Tensor(type, shape).Fill(2, 0, 4);
      ASSERT_TRUE(Right(check.Binary(op, full, part, Like(full))));
      ASSERT_TRUE(Right(check.Binary(op, part, full, Like(full))));
    }
  }
}

TEST_P(BinaryOperator, RandomViews) {
  EXPECT_TRUE(RightInRandomScenes(
      120, [&](Checker& checker, Scene& scene) { return BinaryCase(checker, scene, op); }));
}

TEST_P(BinaryOperator, BitsDependOnNeitherBroadcastingNorStrides) {
  EXPECT_TRUE(RightInRandomScenes(25, [&](Checker&, Scene& scene) {
    const Shape full = scene.NewShape();
    const Type type = scene.RealType();
    const Tensor a = scene.Input(type, full);
    const Tensor b = scene.Input(scene.Requantized(type), scene.BroadcastFrom(full));
    const lw_activation f = scene.choices().OneIn(2) ? Function(LW_SILU) : lw_activation{};
    const Tensor flat = Binary(op, DenseCopy(a, full), DenseCopy(b, full), f);
    return Binary(op, a, b, f).ReadBits() == flat.ReadBits() ? kRight
                                                             : a.Describe() + ", " + b.Describe();
  }));
}

TEST(BinaryValues, MinAndMaxPropagateNanAndOrderZeros) {
  for (const bool swapped : {false, true}) {
    const auto apply = [&](lw_binary_op op, const Values& a, const Values& b) {
      return Binary(op, Vector(swapped ? b : a), Vector(swapped ? a : b));
    };
    EXPECT_TRUE(Holds(apply(LW_MIN, {kNan, 1}, {4}), {kNan, 1}));
    EXPECT_TRUE(Holds(apply(LW_MAX, {kNan, 1}, {4}), {kNan, 4}));
    EXPECT_TRUE(Holds(apply(LW_MIN, {0}, {-0.0}), {-0.0}));
    EXPECT_TRUE(Holds(apply(LW_MAX, {0}, {-0.0}), {0}));
  }
}

TEST(BinaryValues, TheOnlyNansThatDoNotPropagate) {
  EXPECT_TRUE(Holds(Binary(LW_POW, Vector({1, kNan}), Vector({kNan, 0})), {1, 1}));
  EXPECT_TRUE(Holds(Binary(LW_COPYSIGN, Vector({-2}), Vector({kNan})), {2}));
  EXPECT_TRUE(Holds(Binary(LW_PRELU, Vector({2, -2}), Vector({kNan})), {2, kNan}));
}

TEST(BinaryValues, OuterProduct) {
  const Tensor y = Binary(LW_MUL, Vector({2, 3}).View({2, 1}), Vector({5, 7}).View({1, 2}));
  EXPECT_TRUE(Holds(y, {10, 14, 15, 21}));
}

}  // namespace
}  // namespace lwtest
