// Shapes that the operator suites' small tensors do not reach: whole batches of packs, tiles, sums
// across blocks and clusters, and 64-bit offsets.
#include <cstring>

#include "support/suite.h"

namespace lwtest {
namespace {

TEST(Launches, WholeBatchesWithARaggedEnd) {
  Checker check;
  for (const Type type : {kF32, kF16}) {
    const Tensor x = Tensor(type, {600003}, {}, {0, 1}).Fill(1);
    EXPECT_TRUE(Right(check.Unary(Function(LW_NEG), x, Tensor(type, x.shape(), {}, {0, 1}))));
  }
}

TEST(Launches, TransposedInputs) {
  Checker check;
  for (const Type type : {kF32, kBf16, kQu8}) {
    for (const auto& [rows, columns] :
         {std::pair{8, 8}, {64, 128}, {33, 95}, {100, 36}, {9, 700}}) {
      const Shape shape = {2, rows, columns};
      const Tensor turned = Tensor(type, shape, {rows * columns, 1, rows}).Fill(1);
      const Tensor mirrored = Tensor(type, shape, {rows * columns, -1, rows}).Fill(2);
      const Tensor y = Like(turned).Fill(3);
      EXPECT_TRUE(Right(check.Unary(Function(LW_IDENTITY), turned, Like(turned))));
      EXPECT_TRUE(Right(check.Binary(LW_SUB, y, turned, y)));
      EXPECT_TRUE(Right(check.Binary(LW_MAX, mirrored, turned, y)));
    }
  }
  EXPECT_TRUE(Right(check.Fused(LargestChain(Tensor(kF32, {40, 40}, {1, 40})))));
}

// Each of these takes several blocks to a channel: in a cluster, or else in a launch per stage.
TEST(Launches, BatchNormAcrossBlocks) {
  Checker check;
  int turn = 0;
  for (const Shape& shape : {Shape{30, 2, 1000},
                             {15, 1, 10001},
                             {2000, 3, 4},
                             {1000, 40, 1},
                             {9000, 8, 1},
                             {70000, 2, 1},
                             {150, 5, 49}}) {
    for (const double mean : {0.0, 1e4}) {
      const Type type = mean == 0 ? kFloatTypes[turn++ % 3] : kF32;
      BatchNorm norm = FullBatchNorm(Tensor(type, shape).Fill(1, mean - 1, mean + 1), 1, true);
      if (turn % 2 == 0) {
        norm.activation = Function(LW_TANH);
        norm.residual = Like(norm.x).Fill(2);
        norm.dresidual = Like(norm.x);
      }
      EXPECT_TRUE(Right(check.Forward(norm)));
      if (mean == 0) {
        EXPECT_TRUE(Right(check.Backward(norm)));
        norm.training = false;
        norm.dscale = norm.scale;
        EXPECT_TRUE(Right(check.Backward(norm)));
      } else {
        norm.y = norm.x;
        EXPECT_TRUE(Right(check.Forward(norm)));
      }
    }
  }
}

// Moving x by a constant changes no gradient, although the saved mean then loses its low bits.
TEST(Launches, ACoarseSavedMeanIsMeasuredAgain) {
  for (const Shape& shape : {Shape{7, 3, 11}, {30, 2, 1000}, {9000, 8, 1}, {150, 1, 1000}}) {
    const Tensor far = Tensor(kF32, shape).Fill(1, 1e6 - 1, 1e6 + 1);
    BatchNorm near_zero = FullBatchNorm(Binary(LW_SUB, far, Vector({1e6})), 1, true);
    BatchNorm far_off = FullBatchNorm(far, 1, true);
    for (BatchNorm* norm : {&near_zero, &far_off}) {
      norm->activation = Function(LW_SILU);
      Forward(*norm);
      Backward(*norm);
    }
    EXPECT_TRUE(HoldsAbout(far_off.dx, near_zero.dx.Read(), 1e-4)) << far.Describe();
  }
}

TEST(Launches, GradientSumsAcrossBlocks) {
  Checker check;
  for (const auto& [full, part] : {std::pair<Shape, Shape>{{30001}, {1}},
                                   {{3000, 24}, {24}},
                                   {{9000, 3}, {3}},
                                   {{3, 20000}, {3, 1}},
                                   {{40, 2, 200, 4}, {2, 1, 4}}}) {
    const Tensor a = Tensor(kF32, full).Fill(1);
    const Tensor b = Tensor(kF32, part).Fill(2);
    EXPECT_TRUE(Right(check.BinaryBackward(LW_MUL, a, b, Like(a).Fill(3), Like(a), Like(b))));
  }
}

// Rows 2^30 elements apart, in memory that is otherwise never touched.
TEST(Launches, OffsetsBeyondThirtyOneBits) {
  constexpr int64_t kPitch = INT64_C(1) << 30;
  const Tensor dense = Tensor(kF16, {4, 3, 8}).Fill(1);
  const size_t row_bytes = dense.memory_size() / 4;
  const Memory memory = Allocate(3 * kPitch * 2 + row_bytes, Edge::kStart);
  for (size_t row = 0; row < 4; row++) {
    std::memcpy(memory.get() + row * kPitch * 2, dense.memory() + row * row_bytes, row_bytes);
  }
  const Shape strides = {kPitch, 8, 1};
  const lw_input x = {memory.get(), 3, dense.shape().data(), strides.data()};

  const Tensor y = Like(dense);
  const Operator copy = Create(UnaryConfig(Function(LW_IDENTITY), kF16, kF16));
  Require(lw_setup_unary(copy.get(), x, y.out()));
  Require(RunAndWait(copy.get()));
  EXPECT_TRUE(Holds(y, dense.Read()));

  const BatchNorm norm = FullBatchNorm(dense, 1, true);
  Forward(norm);
  const Operator op = Create(norm.config());
  lw_batch_norm_args args = norm.args();
  args.x = x;
  args.y = y.out();
  Require(lw_setup_batch_norm(op.get(), &args));
  Require(RunAndWait(op.get()));
  EXPECT_TRUE(HoldsAbout(y, norm.y.Read(), 0x1p-8));
}

}  // namespace
}  // namespace lwtest
