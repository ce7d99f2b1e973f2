#include <set>

#include "support/suite.h"

namespace lwtest {
namespace {

class Overlap : public testing::Test {
 protected:
  AssertionResult RightOrRefused(const Fault& fault) const {
    return check.status() == LW_ERROR_OVERLAP ? testing::AssertionSuccess() : Right(fault);
  }

  AssertionResult IsRefused(const Fault& /*fault*/) const {
    return Refused(check.status(), LW_ERROR_OVERLAP);
  }

  Checker check;
  const Tensor buffer = Tensor(kF32, {10000}).Fill(1);
  const lw_activation neg = Function(LW_NEG);
};

TEST_F(Overlap, AddingItsOwnTranspose) {
  const Tensor a = buffer.View({70, 70});
  EXPECT_TRUE(RightOrRefused(check.Binary(LW_ADD, a, a.View({70, 70}, {1, 70}), a)));
}

TEST_F(Overlap, ShiftedReversedBroadcastAndWidenedViews) {
  const Tensor x = buffer.View({3000}, {}, 100);
  for (const int shift : {-1, 1, 16, 2999}) {
    EXPECT_TRUE(RightOrRefused(check.Unary(neg, x, x.View({3000}, {}, shift))));
  }
  EXPECT_TRUE(RightOrRefused(check.Unary(neg, x, x.View({3000}, {-1}, 2999))));
  EXPECT_TRUE(RightOrRefused(check.Binary(LW_SUB, x, x.View({1}), x)));
  EXPECT_TRUE(RightOrRefused(check.Unary(neg, x.As(kF16), x)));
}

TEST_F(Overlap, AnOutputWithItselfOrAnotherOutput) {
  const Tensor x = Tensor(kF32, {4, 4}).Fill(2);
  EXPECT_TRUE(IsRefused(check.Unary(neg, x, buffer.View({4, 4}, {0, 1}))));
  EXPECT_TRUE(IsRefused(check.Unary(neg, x, buffer.View({4, 4}, {3, 1}))));
  const Tensor both = buffer.View({4, 4});
  EXPECT_TRUE(IsRefused(check.BinaryBackward(LW_SUB, x, x, x, both, both)));
  Chain chain;
  chain.Output(chain.Step(neg, chain.Input(x)), both);
  chain.Output(chain.Step(neg, chain.Input(x)), both.View({4, 4}, {}, 15));
  EXPECT_TRUE(IsRefused(check.Fused(chain)));
}

TEST_F(Overlap, BatchNormArrays) {
  const BatchNorm apart = FullBatchNorm(Tensor(kF32, {600, 4}).Fill(2), 1, true);
  Forward(apart);
  BatchNorm norm = apart;
  norm.dbias = norm.dscale;
  EXPECT_TRUE(IsRefused(check.Backward(norm)));
  norm.new_running_var = norm.new_running_mean;
  EXPECT_TRUE(IsRefused(check.Forward(norm)));
  norm = apart;
  norm.saved_mean = norm.y.View({4}, {}, 8);
  EXPECT_TRUE(IsRefused(check.Forward(norm)));
  norm = apart;
  norm.scale = norm.y.View({4}).Fill(3);
  EXPECT_TRUE(RightOrRefused(check.Forward(norm)));
  norm = apart;
  norm.dscale = norm.scale;
  norm.dbias = norm.saved_mean;
  EXPECT_TRUE(RightOrRefused(check.Backward(norm)));
}

TEST_F(Overlap, ViewsThatShareNoElementAreAccepted) {
  const auto columns = [&](int first) { return buffer.View({90, 33}, {100, 1}, first); };
  EXPECT_TRUE(Right(check.Binary(LW_ADD, columns(0), columns(66), columns(33))));
  EXPECT_TRUE(Right(check.Unary(neg, buffer.View({5000}, {2}), buffer.View({5000}, {2}, 1))));
  EXPECT_TRUE(Right(check.Unary(neg, buffer.View({5000}), buffer.View({5000}, {}, 5000))));
  EXPECT_TRUE(Right(check.Unary(neg, buffer.View({3, 2}, {}, 50), buffer.View({3, 2}, {2, 3}))));
}

TEST_F(Overlap, SmallViewsAreRefusedOnlyIfTheyShareAnElement) {
  Random random(1);
  for (int i = 0; i < Scaled(4000); i++) {
    const Shape shape = {random.Between(1, 4), random.Between(1, 4), random.Between(1, 3)};
    const auto view = [&] {
      const Shape strides = {random.Between(-30, 30), random.Between(-9, 9), random.Between(-4, 4)};
      return buffer.View(shape, strides, random.Between(200, 220));
    };
    const Tensor x = view();
    const Tensor y = view();
    const std::vector<unsigned char*> reads = x.Addresses(shape);
    std::set<unsigned char*> taken(reads.begin(), reads.end());
    bool shared = false;
    for (unsigned char* write : y.Addresses(shape)) shared |= !taken.insert(write).second;
    const Fault fault = check.Unary(neg, x, y);
    ASSERT_TRUE(shared ? RightOrRefused(fault) : Right(fault));
  }
}

TEST_F(Overlap, AnyOperatorInACrowdedBufferIsRightOrRefuses) {
  for (int i = 0; i < Scaled(3000); i++) {
    Scene scene(Random(i / 2), ~i, Spacing::kCrowded);
    ASSERT_TRUE(RightOrRefused(AnyCase(check, scene))) << "scene " << i;
  }
}

// Whether such views meet is a subset-sum problem: a search without a bound would never return.
// Nothing is run, so the memory need not exist.
TEST_F(Overlap, ValidationEndsWhateverTheStrides) {
  if (Device() != LW_CPU) GTEST_SKIP();
  Random random(2);
  const Operator op = Create(UnaryConfig(neg));
  const int bits = sizeof(size_t) == 8 ? 40 : 20;
  const Shape shape(LW_MAX_RANK, sizeof(size_t) == 8 ? 7 : 2);
  for (int i = 0; i < Scaled(20); i++) {
    Shape strides[2] = {shape, shape};
    for (Shape& list : strides) {
      for (int64_t& stride : list) stride = std::llrint(std::ldexp(random.Uniform(0.5, 1), bits));
    }
    const lw_status status =
        lw_setup_unary(op.get(), {buffer.floats(), LW_MAX_RANK, shape.data(), strides[0].data()},
                       {buffer.floats() + 1, LW_MAX_RANK, shape.data(), strides[1].data()});
    EXPECT_TRUE(status == LW_OK || Refused(status, LW_ERROR_OVERLAP));
  }
}

}  // namespace
}  // namespace lwtest
