// An ONNX test's graph and tensors, as plain structs.
#ifndef LW_TEST_ONNX_MODEL_H
#define LW_TEST_ONNX_MODEL_H

#include <filesystem>
#include <lanewise.hpp>
#include <map>
#include <string>
#include <vector>

namespace conformance {

using Shape = std::vector<int64_t>;

// Thrown, with the reason, by a test that lanewise cannot express.
struct Excluded : std::runtime_error {
  using runtime_error::runtime_error;
};

int64_t Product(lanewise::Dimensions sizes);

struct Tensor {
  std::string type;  // ONNX's name: FLOAT, INT64, ...
  Shape shape;
  std::string bytes;

  // Filled with a pattern that no test expects.
  static Tensor Unwritten(const std::string& type, const Shape& shape);

  lw_dtype dtype() const;
  int64_t rank() const { return std::ssize(shape); }
  int64_t count() const { return Product(shape); }
  double operator[](int64_t i) const;
  Shape integers() const;
  lw_input input() const { return lanewise::input(bytes.data(), shape); }
  lw_output output() { return lanewise::output(bytes.data(), shape); }
  float* floats() { return reinterpret_cast<float*>(bytes.data()); }
};

// Makes an 8-bit type hold plain integers.
constexpr lw_quantization kIntegers = {1, 0};

struct Attribute {
  double number = 0;
  Shape integers;
  std::string text;  // for Cast's `to`, the name of the type
  Tensor tensor;
};

struct Node {
  std::string op;
  std::vector<std::string> inputs, outputs;
  std::map<std::string, Attribute> attributes;
};

using Tensors = std::map<std::string, Tensor>;

struct Model {
  std::vector<Node> nodes;
  std::vector<std::string> inputs, outputs;  // empty names for sequences and optionals
};

Model ReadModel(const std::filesystem::path& test);

// `kind` is "input" or "output", and `names` the model's list of them.
Tensors ReadTensors(const std::filesystem::path& test, const std::string& kind,
                    const std::vector<std::string>& names);

}  // namespace conformance

#endif
