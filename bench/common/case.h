// One line of a case file. bench/README.md has the format.
#pragma once

#include <lanewise.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace bench {

using Shape = std::vector<int64_t>;

struct View {
  lw_dtype dtype = LW_F32;
  Shape shape;
  Shape strides;       // empty: dense
  int64_t offset = 0;  // in elements, from a 64-byte boundary
  lw_quantization quantization{};
  void* data = nullptr;

  [[nodiscard]] int64_t count() const;
  [[nodiscard]] int64_t element_size() const;
  [[nodiscard]] Shape explicit_strides() const;
  [[nodiscard]] bool quantized() const { return dtype == LW_QS8 || dtype == LW_QU8; }
};

enum class Call : uint8_t { kRun, kCreate, kSetup, kReshape, kOneShot };
enum class Kind : uint8_t { kUnary, kBinary, kBatchNorm, kChain };

struct ChannelArrays {
  float *scale, *bias, *running_mean, *running_var, *mean, *invstd, *dscale, *dbias;
};

struct Case {
  Call call = Call::kRun;
  Kind kind = Kind::kUnary;
  lw_device device = LW_CPU;
  std::string op, activation;
  bool forward = true, backward = false;
  bool training = false, channels_last = false, residual = false;
  std::vector<View> inputs;  // a residual is batch norm's second
  View y;

  // Set by Arena::bind.
  View dy, da, db;
  ChannelArrays arrays{};
  std::map<std::string, View> scratch;  // the temporary "t" and a chain's constants

  [[nodiscard]] const View& a() const { return inputs.front(); }
  [[nodiscard]] const View& b() const { return inputs.back(); }
  [[nodiscard]] int64_t channels() const { return channels_last ? y.shape.back() : y.shape.at(1); }
};

constexpr float kEpsilon = 1e-5F;
constexpr float kBatchWeight = 0.1F;

// The alpha and beta that every contender gives a unary function.
struct Parameters {
  float alpha = 0, beta = 0;
};
Parameters parameters(const std::string& function);

std::vector<std::string> split(const std::string& text, char separator);

// Throws std::invalid_argument, naming the line, if it is malformed.
Case parse_case(const std::string& line);

// What a setup or reshape case alternates with: other pointers, or one index fewer.
Case variant(Case c);

}  // namespace bench
