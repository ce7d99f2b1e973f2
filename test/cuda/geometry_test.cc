// Launches for tensors too large to run here. The shim refuses any beyond CUDA's limits.
#include <fstream>
#include <sstream>

#include "shim/shim.h"
#include "support/suite.h"

extern "C" {
#include "cuda/launch.h"
}

namespace lwtest {
namespace {

constexpr unsigned kMultiprocessors = 132;
constexpr size_t kLarge = size_t{1} << 22;  // elements

// Memory that is never touched.
float* Place(uintptr_t i) {
  return reinterpret_cast<float*>((i + 1) << 40);  // NOLINT(performance-no-int-to-ptr)
}

class Geometry : public testing::Test {
 protected:
  Geometry() {
    machine.multiprocessors = kMultiprocessors;
    machine.runs_kernels = false;
  }
  ~Geometry() override { machine = before; }

  void Launch(const Operator& op, lw_status setup, const Shape& shape) {
    Require(setup);
    machine.launches.clear();
    Require(lw_run(op.get(), nullptr));
    for (const shim::Launch& launch : machine.launches) {
      const size_t blocks = size_t{launch.config.gridDim.x} * launch.config.gridDim.y;
      EXPECT_TRUE(Count(shape) < kLarge || blocks >= kMultiprocessors) << blocks << " blocks";
    }
  }

  void LaunchBatchNorm(const Shape& shape, bool last, bool training, bool backward,
                       lw_dtype dtype = LW_F32) {
    lw_batch_norm_config config = {};
    config.dtype = dtype;
    config.channels = last ? shape.back() : shape[1];
    config.channel_axis = last ? -1 : 1;
    config.epsilon = 1e-5F;
    config.training = training;
    config.device = LW_CUDA;
    const Operator op = Create(config);
    const lw_input x = {Place(0), shape.size(), shape.data(), nullptr};
    const lw_output y = {Place(1), shape.size(), shape.data(), nullptr};
    float* statistics = training ? nullptr : Place(2);
    const lw_batch_norm_args forward = {x,       y,       nullptr, nullptr, statistics, statistics,
                                        nullptr, nullptr, 0,       nullptr, nullptr,    {}};
    const lw_batch_norm_backward_args gradient = {x,        x,       y,        Place(3), Place(4),
                                                  nullptr,  nullptr, Place(2), Place(2), Place(2),
                                                  Place(2), {},      {}};
    machine.largest_allocation = 0;
    Launch(op,
           backward ? lw_setup_batch_norm_backward(op.get(), &gradient)
                    : lw_setup_batch_norm(op.get(), &forward),
           shape);
    // Scratch is 256 KiB or a hundredth of an f32 tensor.
    EXPECT_LT(machine.largest_allocation, std::max<size_t>(256 << 10, Count(shape) * 4 / 100));
  }

  shim::Machine& machine = shim::machine();
  const shim::Machine before = machine;
};

TEST_F(Geometry, TheWholeBatchNormGrid) {
  std::ifstream grid(BATCH_NORM_GRID);
  size_t cells = 0;
  for (std::string kind, mode, type, sizes, layout; grid >> kind >> mode >> type >> sizes >> layout;
       cells++) {
    SCOPED_TRACE(Text(mode, ' ', sizes, ' ', layout));
    Shape shape;
    std::istringstream numbers(sizes);
    for (std::string size; std::getline(numbers, size, 'x');) shape.push_back(std::stoll(size));
    const bool training = mode.rfind("train", 0) == 0;
    LaunchBatchNorm(shape, layout == "last", training, mode.find('+') != std::string::npos);
    const size_t per_channel = Count(shape) / (layout == "last" ? shape.back() : shape[1]);
    if (!training || per_channel <= 256) {
      EXPECT_EQ(machine.launches.size(), 1U);
    }
  }
  EXPECT_GT(cells, 2000U);
}

TEST_F(Geometry, HugeBatchesAndTensors) {
  for (const Shape& shape : {Shape{65536, 2, 1},
                             {65536, 64, 49},
                             {1 << 20, 3, 1000},
                             {2, 2, 1 << 30},
                             {2, 1 << 24, 128},
                             {INT64_C(1) << 33, 1, 1}}) {
    SCOPED_TRACE(testing::PrintToString(shape));
    for (int mode = 0; mode < 8; mode++) {
      if (shape[1] < 1 << 20 && shape[2] < 1 << 20) {
        LaunchBatchNorm(shape, mode & 1, mode & 2, mode & 4, LW_BF16);
      }
    }
    const Shape turned = {1, shape[0], shape[0] * shape[1]};
    const Shape per_channel = {shape[1], 1};
    const lw_input a = {Place(0), 3, shape.data(), nullptr};
    const lw_input b = {Place(1), 2, per_channel.data(), nullptr};
    const lw_output y = {Place(2), 3, shape.data(), nullptr};
    const Operator op = Create(BinaryConfig(LW_MUL));
    Launch(op, lw_setup_binary(op.get(), a, b, y), shape);
    Launch(op, lw_setup_binary(op.get(), {a.data, 3, shape.data(), turned.data()}, b, y), shape);
    Launch(op, lw_setup_binary_backward(op.get(), a, b, a, y, {Place(3), 2, b.shape, nullptr}),
           shape);
  }
}

TEST_F(Geometry, AChannelThatFitsAClusterTakesOneLaunch) {
  for (const bool clusters : {true, false}) {
    machine.has_clusters = clusters;
    LaunchBatchNorm({64, 32, 1024}, false, true, false);
    ASSERT_EQ(machine.launches.size(), clusters ? 1U : 2U);
    EXPECT_EQ(machine.launches[0].cluster, clusters ? 8U : 1U);
  }
}

TEST_F(Geometry, TwoChannelsKeepEveryMultiprocessorBusy) {
  LaunchBatchNorm({10240, 2, 64}, false, true, true);
  EXPECT_GE(machine.launches[0].config.gridDim.y * 2, kMultiprocessors);
}

TEST(Divisors, AreExactForEveryIndexWithItsTopBitClear) {
  Random random(1);
  const auto any_below = [&](int bits) {
    return static_cast<uint64_t>(std::exp2(random.Uniform(0, bits)));
  };
  for (int i = 0; i < 20000; i++) {
    const uint64_t divisor = i < 186 ? (UINT64_C(2) << i / 3) - 1 + i % 3 : any_below(62);
    const lw_divisor by = lw_make_divisor(divisor);
    for (const uint64_t top : {uint64_t{INT32_MAX}, uint64_t{INT64_MAX}, any_below(62)}) {
      const uint64_t multiple = top / divisor * divisor;
      for (const uint64_t n : {top, multiple, multiple - (multiple > 0)}) {
        const uint64_t high = static_cast<__uint128_t>(2 * n) * by.multiplier >> 64;
        ASSERT_EQ(high >> by.shift, n / divisor) << n << " / " << divisor;
        if (n > INT32_MAX || divisor > INT32_MAX) continue;
        ASSERT_EQ(2 * n * by.short_multiplier >> 32 >> by.shift, n / divisor)
            << n << " / " << divisor;
      }
    }
  }
}

}  // namespace
}  // namespace lwtest
