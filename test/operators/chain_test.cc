#include "support/suite.h"

namespace lwtest {
namespace {

TEST(Chains, RandomOnesGiveTheBitsOfSeparateOperators) {
  EXPECT_TRUE(RightInRandomScenes(700, ChainCase));
}

TEST(Chains, EveryFunctionOfSpecialValues) {
  const Tensor row = Vector(SpecialValues());
  const Tensor column = row.View({row.shape()[0], 1});
  Checker check;
  for (const auto& [name, f] : kUnaryFunctions) {
    Chain chain;
    chain.Output(chain.Step(f, chain.Input(row)), Like(row));
    EXPECT_TRUE(Right(check.Fused(chain)));
  }
  for (const auto& [name, op] : kBinaryFunctions) {
    Chain chain;
    const lw_value a = chain.Input(column);
    const lw_value b = chain.Input(row);
    for (const auto& [left, right] : {std::pair{a, b}, {b, Constant(2)}, {Constant(-0.0F), a}}) {
      chain.Output(chain.Step(op, left, right),
                   Tensor(kF32, Broadcast(column.shape(), row.shape())));
    }
    EXPECT_TRUE(Right(check.Fused(chain)));
  }
}

TEST(Chains, AProductAndASumAreRoundedSeparately) {
  Chain chain;
  const lw_value x = chain.Input(Vector({1 + 0x1p-12}));
  chain.Output(chain.Step(LW_ADD, chain.Step(LW_MUL, x, x), Constant(-1)), Tensor(kF32, {1}));
  ASSERT_TRUE(Right(Checker().Fused(chain)));
  EXPECT_TRUE(Holds(chain.outputs[0], {0x1p-11}));
}

TEST(Chains, BiasGeluAndResidualInEachOrderAndInPlace) {
  for (const Shape& bias : {Shape{70}, Shape{9, 1}, Shape{1}, Shape{9, 70}}) {
    for (int choice = 0; choice < 6; choice++) {
      const Tensor x = Tensor(kF32, {9, 70}).Fill(1, -9, 4);
      const Tensor residual = Like(x).Fill(2);
      Chain chain;
      const lw_value sum =
          chain.Step(LW_ADD, chain.Input(x), chain.Input(Tensor(kF32, bias).Fill(3)));
      const lw_value terms[] = {chain.Step(Function(LW_GELU), sum), chain.Input(residual)};
      const Tensor places[] = {x, residual, Like(x)};
      chain.Output(chain.Step(LW_ADD, terms[choice % 2], terms[1 - choice % 2]),
                   places[choice / 2]);
      ASSERT_TRUE(Right(Checker().Fused(chain)));
    }
  }
}

TEST(Chains, SwigluOfHalvesOfOneMatrix) {
  for (const Type& type : kFloatTypes) {
    const Tensor both = Tensor(type, {3, 262}).Fill(1);
    Chain chain;
    const lw_value gate = chain.Step(Function(LW_SILU), chain.Input(both.View({3, 131}, {262, 1})));
    const lw_value up = chain.Input(both.View({3, 131}, {262, 1}, 131));
    chain.Output(chain.Step(LW_MUL, gate, up), Tensor(type, {3, 131}));
    EXPECT_TRUE(Right(Checker().Fused(chain)));
  }
}

TEST(Chains, StepsSeeTheInputsAsTheyWereBeforeTheRun) {
  const Tensor a = Tensor(kF32, {5000}).Fill(1);
  const Tensor b = Tensor(kF32, {5000}).Fill(2);
  const Values old_a = a.Read();
  const Values old_b = b.Read();
  Chain swap;
  swap.Output(swap.Step(Function(LW_IDENTITY), swap.Input(a)), b);
  swap.Output(swap.Step(Function(LW_IDENTITY), swap.Input(b)), a);
  ASSERT_TRUE(Right(Checker().Fused(swap)));
  EXPECT_TRUE(Holds(a, old_b));
  EXPECT_TRUE(Holds(b, old_a));
}

TEST(Chains, TheLargestOneWithEveryValueLiveAtOnce) {
  for (const Shape& strides : {Shape{}, Shape{1, 41}}) {
    const Tensor x = Tensor(kF32, {41, 67}, strides);
    EXPECT_TRUE(Right(Checker().Fused(LargestChain(x))));
  }
}

}  // namespace
}  // namespace lwtest
