// lanewise.hpp and lanewise_dlpack.h.
#include <gtest/gtest.h>
#include <lanewise_dlpack.h>

#include <lanewise.hpp>
#include <vector>

#include "support/allocator.h"

namespace {

using lanewise::input;
using lanewise::output;
using Floats = std::vector<float>;
using Shape = std::vector<int64_t>;

const lw_unary_config kSquare = {.op = LW_SQUARE, .dtype = LW_F32};
const Shape kPair = {2};

template <class Call>
std::string ErrorOf(Call call) {
  try {
    call();
  } catch (const lanewise::Error& error) {
    return std::string(lw_status_name(error.status())) + ": " + error.what();
  }
  return "no error";
}

TEST(Cpp, AnOperatorIsDestroyedOnce) {
  const auto live = [] { return lwtest::Allocator::Get().live_blocks(); };
  static_assert(!std::is_copy_constructible_v<lanewise::Unary>);
  {
    lanewise::Operator any = lanewise::Unary(kSquare);
    const size_t one = live();
    EXPECT_GT(one, 0U);
    any = lanewise::Unary(kSquare);
    EXPECT_EQ(live(), one);
  }
  EXPECT_EQ(live(), 0U);
}

TEST(Cpp, UnaryBothWays) {
  const Floats x = {1, 9, 3};
  Floats y(2);
  const Shape strides = {2};
  lanewise::Unary square(kSquare);
  square.setup(input(x.data(), kPair, strides), output(y.data(), kPair));
  square.run();
  EXPECT_EQ(y, (Floats{1, 9}));
  square.setup_backward(input(x.data(), kPair, strides), {}, input(y.data(), kPair),
                        output(y.data(), kPair));
  square.run();
  EXPECT_EQ(y, (Floats{2, 54}));
}

TEST(Cpp, BinaryBothWays) {
  const Floats a = {2, 3};
  const float b = 5;
  Floats y(2), da(2);
  float db = 0;
  lanewise::Binary multiply({.op = LW_MUL, .dtype = LW_F32});
  multiply.setup(input(a.data(), kPair), input(&b, {}), output(y.data(), kPair));
  multiply.run();
  EXPECT_EQ(y, (Floats{10, 15}));
  multiply.setup_backward(input(a.data(), kPair), input(&b, {}), input(y.data(), kPair),
                          output(da.data(), kPair), output(&db, {}));
  multiply.run();
  EXPECT_EQ(da, (Floats{50, 75}));
  EXPECT_EQ(db, 65);
}

TEST(Cpp, BatchNormBothWays) {
  const Floats x = {3, 5};
  const Shape shape = {2, 1};
  const float mean = 1, variance = 3;
  Floats y(2);
  float dbias = 0;
  lanewise::BatchNorm norm({.dtype = LW_F32, .channels = 1, .channel_axis = 1, .epsilon = 1});
  norm.setup({.x = input(x.data(), shape),
              .y = output(y.data(), shape),
              .running_mean = &mean,
              .running_var = &variance});
  norm.run();
  EXPECT_EQ(y, (Floats{1, 2}));
  norm.setup_backward({.x = input(x.data(), shape),
                       .dy = input(y.data(), shape),
                       .dbias = &dbias,
                       .running_mean = &mean,
                       .running_var = &variance});
  norm.run();
  EXPECT_EQ(dbias, 3);
}

TEST(Cpp, AChainCountsItsViews) {
  const lw_chain_input in = {.dtype = LW_F32};
  const lw_chain_step step = {.unary = LW_NEG, .a = {.source = LW_FROM_INPUT}};
  const lw_chain_output out = {.dtype = LW_F32};
  lanewise::Chain chain({1, &in, 1, &step, 1, &out});
  Floats x = {1, -2};
  const lw_input inputs[] = {input(x.data(), kPair)};
  const lw_output outputs[] = {output(x.data(), kPair)};
  chain.setup(inputs, outputs);
  chain.run();
  EXPECT_EQ(x, (Floats{-1, 2}));
  EXPECT_EQ(ErrorOf([&] { chain.setup({}, outputs); }),
            "LW_ERROR_ARGUMENT: inputs: got 0, expected 1");
  EXPECT_EQ(ErrorOf([&] { chain.setup(inputs, {}); }),
            "LW_ERROR_ARGUMENT: outputs: got 0, expected 1");
  EXPECT_TRUE(ErrorOf([&] { chain.run(); }).starts_with("LW_ERROR_STATE"));
}

TEST(Cpp, FailuresAreExceptions) {
  EXPECT_EQ(ErrorOf([] { lanewise::Unary({.op = LW_EXP, .dtype = LW_I32}); }),
            "LW_ERROR_UNSUPPORTED: op: LW_EXP is not offered for LW_I32");
  EXPECT_EQ(ErrorOf([] { lanewise::Operator().run(); }), "LW_ERROR_ARGUMENT: op is NULL");
  EXPECT_EQ(ErrorOf([] { input(nullptr, kPair, Shape{2, 1}); }),
            "LW_ERROR_ARGUMENT: strides: got 2, expected 1");
}

const DLTensor kScalar = {.device = {kDLCPU, 0}, .dtype = {kDLFloat, 32, 1}};

TEST(DlPack, FollowsTheOffsetAndStrides) {
  Floats data = {1, 2, 3, 4, 5};
  int64_t shape = 2, stride = -2;
  const DLTensor tensor = {data.data(), kScalar.device, 1, kScalar.dtype, &shape, &stride, 12};
  lw_dlpack_view view = {};
  ASSERT_EQ(lw_view_dlpack(&tensor, &view), nullptr);
  ASSERT_EQ(lw_unary(&kSquare, view.input, view.output, nullptr), LW_OK);
  EXPECT_EQ(data, (Floats{1, 4, 3, 16, 5}));
}

TEST(DlPack, MapsTypesAndDevices) {
  const std::pair<DLDataType, lw_dtype> types[] = {
      {{kDLFloat, 32, 1}, LW_F32}, {{kDLFloat, 16, 1}, LW_F16}, {{kDLBfloat, 16, 1}, LW_BF16},
      {{kDLInt, 32, 1}, LW_I32},   {{kDLInt, 8, 1}, LW_QS8},    {{kDLUInt, 8, 1}, LW_QU8}};
  const std::pair<DLDeviceType, lw_device> devices[] = {
      {kDLCPU, LW_CPU}, {kDLCUDAHost, LW_CPU}, {kDLCUDA, LW_CUDA}, {kDLCUDAManaged, LW_CUDA}};
  for (const auto& [their_type, dtype] : types) {
    for (const auto& [their_device, device] : devices) {
      const DLTensor tensor = {.device = {their_device, 0}, .dtype = their_type};
      lw_dlpack_view view = {};
      ASSERT_EQ(lw_view_dlpack(&tensor, &view), nullptr);
      EXPECT_EQ(view.dtype, dtype);
      EXPECT_EQ(view.device, device);
    }
  }
}

TEST(DlPack, NamesWhatItRefuses) {
  const auto refused_field = [](const DLTensor& tensor) {
    lw_dlpack_view view = {};
    const char* reason = lw_view_dlpack(&tensor, &view);
    EXPECT_EQ(view.dtype, 0);
    const std::string text = reason != nullptr ? reason : "";
    return text.substr(0, text.find(' '));
  };
  const DLDevice cpu = kScalar.device;
  EXPECT_EQ(refused_field({.device = cpu, .dtype = {kDLFloat, 64, 1}}), "dtype");
  EXPECT_EQ(refused_field({.device = cpu, .dtype = {kDLFloat, 32, 4}}), "dtype.lanes");
  EXPECT_EQ(refused_field({.device = {kDLVulkan, 0}, .dtype = kScalar.dtype}), "device");
  EXPECT_EQ(refused_field({.device = cpu, .ndim = -1, .dtype = kScalar.dtype}), "ndim");
  EXPECT_EQ(refused_field({.device = cpu, .ndim = 17, .dtype = kScalar.dtype}), "ndim");
  EXPECT_NE(lw_view_dlpack(&kScalar, nullptr), nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const lw_options options = lwtest::Allocator::Get().options();
  return lw_initialize(&options) == LW_OK ? RUN_ALL_TESTS() : 1;
}
