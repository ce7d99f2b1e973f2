// Tensors too large for the reference. Their rows are all the same, so each row of a result must be
// what the operator gives for that row alone.
#include <cstdlib>
#include <cstring>

#include "support/suite.h"

namespace lwtest {
namespace {

constexpr int64_t kChannels = 3;
constexpr int64_t kValues = 341;
constexpr int64_t kRow = kChannels * kValues;

struct Size {
  const char* name;
  Type type;
  int64_t elements;
  bool in_place;
};

void PrintTo(const Size& size, std::ostream* out) { *out << size.name; }

class Large : public testing::TestWithParam<Size> {
 protected:
  void SetUp() override {
    // One element past a page boundary, so that the stores start and end misaligned.
    x_memory = Allocate(bytes + type.size(), Edge::kStart);
    y_memory = GetParam().in_place ? x_memory : Allocate(bytes + type.size(), Edge::kStart);
    x.data = x_memory.get() + type.size();
    y.data = y_memory.get() + type.size();
    for (size_t at = type.size(); at < bytes; at += row_bytes) {
      std::memcpy(x_memory.get() + at, row.memory(), row_bytes);
    }
  }

  void Run(const Operator& op, lw_status setup) const {
    Require(setup);
    Require(RunAndWait(op.get(), &split));
  }

  // The first row is near the expected one, and the others have its bits.
  AssertionResult EveryRowIs(const Tensor& expected, double tolerance = 0) const {
    const auto* result = static_cast<const unsigned char*>(y.data);
    if (std::memcmp(result, result + row_bytes, bytes - row_bytes) != 0)
      return Right("rows differ");
    const Tensor first = Like(row);
    std::memcpy(first.memory(), result, row_bytes);
    return HoldsAbout(first, expected.View(row.shape()).Read(), tolerance);
  }

  // In training, with each row taken as a matrix.
  void ExpectRightBatchNorm(int64_t height, int64_t width, int32_t axis) const {
    const BatchNorm norm = FullBatchNorm(row.View({1, height, width}), axis, true);
    Forward(norm);
    const Operator op = Create(norm.config());
    const Shape matrices = {shape[0], height, width};
    lw_batch_norm_args args = norm.args();
    args.x = {x.data, 3, matrices.data(), nullptr};
    args.y = {y.data, 3, matrices.data(), nullptr};
    Run(op, lw_setup_batch_norm(op.get(), &args));
    EXPECT_TRUE(EveryRowIs(norm.y, 4 * rounding));
  }

  const Type type = GetParam().type;
  const Shape shape = {GetParam().elements / kRow + 1, kChannels, kValues};
  const double rows = static_cast<double>(shape[0]);
  const size_t row_bytes = kRow * type.size();
  const size_t bytes = static_cast<size_t>(shape[0]) * row_bytes;
  const Tensor row = Tensor(type, {1, kChannels, kValues}).Fill(1);
  const Tensor b = Tensor(type, {kChannels, 1}).Fill(2);
  const lw_context split = SplitContext(3);
  const double rounding = type.dtype == LW_F32 ? 1e-5 : 0x1p-7;
  Memory x_memory, y_memory;
  lw_input x = {nullptr, 3, shape.data(), nullptr};
  lw_output y = {nullptr, 3, shape.data(), nullptr};
};

std::vector<Size> Sizes() {
  if (std::getenv("LANEWISE_TEST_HUGE") != nullptr) {
    constexpr int64_t kHuge = (INT64_C(1) << 31) + 100000;
    return {{"huge_f32_in_place", kF32, kHuge, true}, {"huge_bf16", kBf16, kHuge, false}};
  }
  if (Scale() < 1) return {};
  // Beyond a core's last-level cache, where stores bypass it.
  return {{"f32", kF32, 18 << 20, false}, {"bf16", kBf16, 36 << 20, false}};
}

INSTANTIATE_TEST_SUITE_P(, Large, testing::ValuesIn(Sizes()), kByName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Large);

TEST_P(Large, Unary) {
  const Operator op = Create(UnaryConfig(Function(LW_HARDSWISH), type, type));
  Run(op, lw_setup_unary(op.get(), x, y));
  EXPECT_TRUE(EveryRowIs(Unary(Function(LW_HARDSWISH), row)));
}

TEST_P(Large, UnaryBackward) {
  const Operator op = Create(UnaryConfig(Function(LW_SQUARE), type, type));
  Run(op, lw_setup_unary_backward(op.get(), x, {}, x, y));
  EXPECT_TRUE(EveryRowIs(UnaryGradient(Function(LW_SQUARE), row, row)));
}

TEST_P(Large, Binary) {
  const Operator op = Create(BinaryConfig(LW_MUL, {}, type));
  Run(op, lw_setup_binary(op.get(), x, x, y));
  EXPECT_TRUE(EveryRowIs(Binary(LW_MUL, row, row)));
}

TEST_P(Large, Broadcast) {
  const Operator op = Create(BinaryConfig(LW_SUB, Function(LW_RELU), type));
  Run(op, lw_setup_binary(op.get(), b.in(), x, y));
  EXPECT_TRUE(EveryRowIs(Binary(LW_SUB, b, row, Function(LW_RELU))));
}

TEST_P(Large, BinaryBackward) {
  const Operator op = Create(BinaryConfig(LW_MUL, {}, type));
  const Tensor db = Like(b);
  Run(op, lw_setup_binary_backward(op.get(), x, b.in(), x, y, db.out()));
  const auto [row_da, row_db] = BinaryGradients(LW_MUL, row, b, row);
  EXPECT_TRUE(EveryRowIs(row_da));
  for (int c = 0; c < kChannels; c++)
    EXPECT_NEAR(db.Read()[c] / row_db.Read()[c] / rows, 1, rounding);
}

TEST_P(Large, Chain) {
  Chain chain;
  const lw_value a = chain.Input(row);
  chain.Output(chain.Step(LW_ADD, a, chain.Step(LW_MUL, a, chain.Input(b))), Like(row));
  ASSERT_TRUE(Right(Checker().Fused(chain)));
  const Operator op = Create(chain.config());
  const lw_input inputs[] = {x, b.in()};
  Run(op, lw_setup_chain(op.get(), inputs, &y));
  EXPECT_TRUE(EveryRowIs(chain.outputs[0]));
}

TEST_P(Large, BatchNorm) { ExpectRightBatchNorm(kChannels, kValues, 1); }

TEST_P(Large, BatchNormWithFewChannelsLast) { ExpectRightBatchNorm(kValues, kChannels, 2); }
TEST_P(Large, BatchNormWithManyChannelsLast) { ExpectRightBatchNorm(kChannels, kValues, 2); }

TEST_P(Large, BatchNormWithAChannelPerRow) {
  BatchNorm norm;
  norm.axis = 0;
  norm.training = true;
  norm.x = row;
  norm.y = Like(row);
  Forward(norm);
  lw_batch_norm_config config = norm.config();
  config.channels = shape[0];
  const Operator op = Create(config);
  lw_batch_norm_args args = {};
  args.x = x;
  args.y = y;
  Run(op, lw_setup_batch_norm(op.get(), &args));
  EXPECT_TRUE(EveryRowIs(norm.y, 4 * rounding));
}

TEST_P(Large, BatchNormBackward) {
  BatchNorm norm = FullBatchNorm(row, 1, true);
  norm.activation = Function(LW_RELU);
  norm.dy = row;
  Forward(norm);
  Backward(norm);
  const Values row_dscale = norm.dscale.Read();
  const Operator op = Create(norm.config());
  lw_batch_norm_backward_args args = norm.backward_args();
  args.x = args.dy = x;
  args.dx = y;
  Run(op, lw_setup_batch_norm_backward(op.get(), &args));
  EXPECT_TRUE(EveryRowIs(norm.dx, 4 * rounding));
  for (int c = 0; c < kChannels; c++)
    EXPECT_NEAR(norm.dscale.Read()[c] / row_dscale[c] / rows, 1, 1e-5);
}

}  // namespace
}  // namespace lwtest
