#include "support/suite.h"

namespace lwtest {
namespace {

TEST(BroadcastShape, FollowsNumPy) {
  const auto broadcast = [](const Shape& a, const Shape& b, Shape& y) {
    y.resize(std::max(a.size(), b.size()));
    return lw_broadcast_shape(a.size(), a.data(), b.size(), b.data(), y.data());
  };
  Shape y;
  for (const auto& [a, b, expected] : {std::tuple<Shape, Shape, Shape>{{2, 0}, {2, 1}, {2, 0}},
                                       {{8, 1, 6, 1}, {7, 1, 5}, {8, 7, 6, 5}},
                                       {{}, {3}, {3}},
                                       {{}, {}, {}}}) {
    EXPECT_TRUE(broadcast(a, b, y) == LW_OK && y == expected) << Text(a, b, y);
    EXPECT_TRUE(broadcast(b, a, y) == LW_OK && y == expected) << Text(b, a, y);
  }
  EXPECT_TRUE(Refused(broadcast({0}, {3}, y), LW_ERROR_SHAPE, {"0", "3"}));
  EXPECT_TRUE(Refused(broadcast({-4}, {1}, y), LW_ERROR_SHAPE, {"-4"}));
  EXPECT_TRUE(Refused(broadcast(Shape(17, 1), {1}, y), LW_ERROR_SHAPE, {"17"}));
  EXPECT_TRUE(Refused(lw_broadcast_shape(1, nullptr, 0, nullptr, y.data()), LW_ERROR_ARGUMENT));
  EXPECT_TRUE(Refused(lw_broadcast_shape(1, y.data(), 0, nullptr, nullptr), LW_ERROR_ARGUMENT));
}

// Each refusal follows a good setup, and must undo it.
class BadSetup : public testing::Test {
 protected:
  AssertionResult IsRefused(lw_input a, lw_input b, lw_output out, lw_status expected,
                            Words words = {}) {
    Require(lw_setup_binary(add.get(), x.in(), x.in(), y.out()));
    AssertionResult refused = Refused(lw_setup_binary(add.get(), a, b, out), expected, words);
    return refused ? Refused(RunAndWait(add.get()), LW_ERROR_STATE) : refused;
  }

  // As all three operands.
  AssertionResult IsRefused(const Shape& shape, const Shape& strides, Words words) {
    const Tensor in = x.View(shape, strides);
    return IsRefused(in.in(), in.in(), y.View(shape, strides).out(), LW_ERROR_SHAPE, words);
  }

  void TearDown() override { EXPECT_TRUE(Holds(y, Values(y.count(), kNan))); }

  const Operator add = Create(BinaryConfig(LW_ADD));
  const Operator relu = Create(UnaryConfig(Function(LW_RELU)));
  const Tensor x = Tensor(kF32, {5, 13}).Fill(1);
  const Tensor y = Like(x);
};

TEST_F(BadSetup, NullViews) {
  const int64_t* shape = x.shape().data();
  EXPECT_TRUE(IsRefused({nullptr, 2, shape, nullptr}, x.in(), y.out(), LW_ERROR_ARGUMENT));
  EXPECT_TRUE(IsRefused(x.in(), {x.floats(), 2, nullptr, nullptr}, y.out(), LW_ERROR_ARGUMENT));
  EXPECT_TRUE(IsRefused(x.in(), x.in(), {nullptr, 2, shape, nullptr}, LW_ERROR_ARGUMENT));
  EXPECT_TRUE(IsRefused(x.in(), {}, y.out(), LW_ERROR_ARGUMENT));
  EXPECT_TRUE(
      Refused(lw_setup_unary_backward(relu.get(), {}, {}, x.in(), y.out()), LW_ERROR_ARGUMENT));
}

TEST_F(BadSetup, ShapesThatDoNotFit) {
  EXPECT_TRUE(IsRefused(x.in(), x.View({11}).in(), y.out(), LW_ERROR_SHAPE, {"13", "11"}));
  EXPECT_TRUE(IsRefused(x.View({0}).in(), x.View({3}).in(), y.View({0}).out(), LW_ERROR_SHAPE));
  EXPECT_TRUE(IsRefused(x.in(), x.in(), y.View({65}).out(), LW_ERROR_SHAPE, {"65"}));
  EXPECT_TRUE(IsRefused(x.in(), x.in(), y.View({1, 5, 13}).out(), LW_ERROR_SHAPE));
  const Tensor row = x.View({1, 13});
  EXPECT_TRUE(IsRefused(row.in(), row.in(), y.out(), LW_ERROR_SHAPE, {"5"}));
  for (const lw_status status :
       {lw_setup_unary(relu.get(), row.in(), y.out()),
        lw_setup_unary_backward(relu.get(), x.in(), {}, row.in(), y.out()),
        lw_setup_binary_backward(add.get(), x.in(), row.in(), x.in(), {}, y.out()),
        lw_setup_binary_backward(add.get(), x.in(), x.in(), row.in(), y.out(), {})}) {
    EXPECT_EQ(status, LW_ERROR_SHAPE);
  }
}

TEST_F(BadSetup, RanksAndSizesOutOfRange) {
  constexpr int64_t kHuge = INT64_C(1) << 32;
  EXPECT_TRUE(IsRefused(Shape(17, 1), {}, {"17"}));
  EXPECT_TRUE(IsRefused({5, -13}, {}, {"-13"}));
  EXPECT_TRUE(IsRefused({0, -13}, {}, {"-13"}));
  EXPECT_TRUE(IsRefused({kHuge, kHuge}, {}, {"4294967296"}));
  EXPECT_TRUE(IsRefused({INT64_MAX / 2}, {}, {}));
  EXPECT_TRUE(IsRefused({3}, {INT64_MAX / 2}, {}));
  EXPECT_TRUE(IsRefused({2}, {INT64_MIN}, {}));
}

TEST_F(BadSetup, RunBeforeSetup) { EXPECT_TRUE(Refused(RunAndWait(relu.get()), LW_ERROR_STATE)); }

TEST_F(BadSetup, AnotherKindOfOperator) {
  const BatchNorm norm = FullBatchNorm(x, 1, false);
  const lw_batch_norm_args args = norm.args();
  const lw_batch_norm_backward_args backward_args = norm.backward_args();
  const lw_input in = x.in();
  const lw_output out = y.out();
  Require(lw_setup_binary(add.get(), in, in, out));
  for (const lw_status status : {lw_setup_unary(add.get(), in, out), lw_run(add.get(), nullptr),
                                 lw_setup_unary_backward(add.get(), in, {}, in, out),
                                 lw_setup_binary(relu.get(), in, in, out),
                                 lw_setup_binary_backward(relu.get(), in, in, in, out, {}),
                                 lw_setup_batch_norm(relu.get(), &args),
                                 lw_setup_batch_norm_backward(relu.get(), &backward_args),
                                 lw_setup_chain(relu.get(), &in, &out)}) {
    EXPECT_EQ(status, LW_ERROR_STATE);
  }
}

TEST_F(BadSetup, Chains) {
  Chain chain;
  chain.Output(chain.Step(Function(LW_RELU), chain.Input(x.View({1, 13}))), y);
  const Operator op = Create(chain.config());
  EXPECT_TRUE(Refused(chain.Setup(op.get()), LW_ERROR_SHAPE, {"5"}));
  EXPECT_TRUE(Refused(lw_setup_chain(op.get(), nullptr, nullptr), LW_ERROR_ARGUMENT));
}

TEST_F(BadSetup, ButAnEmptyTensorIsValidWithAnyData) {
  const Shape empty = {2, 0};
  const Tensor column = x.View({2, 1});
  EXPECT_EQ(lw_setup_binary(add.get(), {nullptr, 2, empty.data(), nullptr}, column.in(),
                            {x.floats(), 2, empty.data(), nullptr}),
            LW_OK);
  EXPECT_EQ(RunAndWait(add.get()), LW_OK);
}

class BadBatchNorm : public testing::Test {
 protected:
  using Change = std::function<void(lw_batch_norm_config&, lw_batch_norm_args&)>;

  // At create or at setup.
  AssertionResult IsRefused(const Change& change, lw_status expected, Words words = {}) const {
    lw_batch_norm_config config = norm.config();
    lw_batch_norm_args args = norm.args();
    args.new_running_mean = norm.running_mean.floats();
    args.new_running_var = norm.running_var.floats();
    change(config, args);
    Operator op;
    if (const lw_status status = Create(config, op)) return Refused(status, expected, words);
    AssertionResult refused = Refused(lw_setup_batch_norm(op.get(), &args), expected, words);
    return refused ? Refused(RunAndWait(op.get()), LW_ERROR_STATE) : refused;
  }

  void TearDown() override {
    EXPECT_TRUE(Holds(norm.running_mean, old_mean));
    EXPECT_TRUE(Holds(norm.running_var, old_var));
  }

  using Config = lw_batch_norm_config;
  using Args = lw_batch_norm_args;
  const BatchNorm norm = FullBatchNorm(Tensor(kF32, {2, 13, 4}).Fill(1), 1, true);
  const Values old_mean = norm.running_mean.Read();
  const Values old_var = norm.running_var.Read();
};

TEST_F(BadBatchNorm, ChannelsAndAxis) {
  EXPECT_TRUE(IsRefused([](Config& c, Args&) { c.channels = 11; }, LW_ERROR_SHAPE, {"11", "13"}));
  EXPECT_TRUE(IsRefused([](Config& c, Args&) { c.channels = -2; }, LW_ERROR_ARGUMENT, {"-2"}));
  EXPECT_TRUE(IsRefused([](Config& c, Args&) { c.channel_axis = 3; }, LW_ERROR_SHAPE, {"3"}));
  EXPECT_TRUE(IsRefused([](Config& c, Args&) { c.channel_axis = -4; }, LW_ERROR_SHAPE, {"-4"}));
  EXPECT_TRUE(IsRefused([](Config&, Args& a) { a.y.rank = 2; }, LW_ERROR_SHAPE));
  const Tensor other = norm.x.View({2, 13, 3});
  EXPECT_TRUE(IsRefused([&](Config&, Args& a) { a.residual = other.in(); }, LW_ERROR_SHAPE));
}

TEST_F(BadBatchNorm, EpsilonAndBatchWeight) {
  for (const float value : {0.0F, -0.5F, NAN, INFINITY}) {
    EXPECT_TRUE(IsRefused([&](Config& c, Args&) { c.epsilon = value; }, LW_ERROR_ARGUMENT,
                          {"epsilon", Text(value).c_str()}));
  }
  for (const float value : {0.0F, -0.5F, 1.5F, NAN}) {
    EXPECT_TRUE(IsRefused([&](Config&, Args& a) { a.batch_weight = value; }, LW_ERROR_ARGUMENT,
                          {"batch_weight", Text(value).c_str()}));
  }
}

TEST_F(BadBatchNorm, MissingStatistics) {
  for (const Change& change : std::initializer_list<Change>{
           [](Config&, Args& a) { a.running_mean = nullptr; },
           [](Config&, Args& a) { a.running_var = nullptr; },
           [](Config&, Args& a) { a.new_running_mean = nullptr; },
           [](Config&, Args& a) { a.new_running_mean = a.new_running_var = nullptr; },
           [](Config&, Args& a) { a.saved_invstd = nullptr; }}) {
    EXPECT_TRUE(IsRefused(change, LW_ERROR_ARGUMENT));
  }
  for (const bool training : {false, true}) {
    BatchNorm lacking = FullBatchNorm(norm.x, 1, training);
    lacking.running_var = lacking.saved_mean = {};
    const Operator op = Create(lacking.config());
    const Args args = lacking.args();
    const lw_batch_norm_backward_args backward = lacking.backward_args();
    EXPECT_TRUE(Refused(lw_setup_batch_norm(op.get(), &args), LW_ERROR_ARGUMENT));
    EXPECT_TRUE(Refused(lw_setup_batch_norm_backward(op.get(), &backward), LW_ERROR_ARGUMENT,
                        {training ? "saved_mean" : "running_var"}));
    EXPECT_TRUE(Refused(lw_setup_batch_norm(op.get(), nullptr), LW_ERROR_ARGUMENT));
  }
}

}  // namespace
}  // namespace lwtest
