// Builds a chain from C++ arithmetic.
#ifndef LW_TEST_ONNX_EXPRESSION_H
#define LW_TEST_ONNX_EXPRESSION_H

#include "model.h"

namespace conformance {

using Steps = std::vector<lw_chain_step>;

struct Value {
  Value(double constant) : value{LW_FROM_CONSTANT, 0, static_cast<float>(constant)} {}
  Value(Steps* steps, lw_source source, size_t index)
      : steps(steps), value{source, static_cast<uint32_t>(index)} {}

  Steps* steps = nullptr;
  lw_value value;
};

inline Value Append(Steps* steps, const lw_chain_step& step) {
  steps->push_back(step);
  return {steps, LW_FROM_STEP, steps->size() - 1};
}

inline Value Apply(lw_unary_op op, Value a, float alpha = 0, float beta = 0) {
  return Append(a.steps, {.unary = op, .a = a.value, .alpha = alpha, .beta = beta});
}

inline Value Apply(lw_binary_op op, Value a, Value b) {
  return Append(a.steps ? a.steps : b.steps, {.binary = op, .a = a.value, .b = b.value});
}

inline Value operator+(Value a, Value b) { return Apply(LW_ADD, a, b); }
inline Value operator-(Value a, Value b) { return Apply(LW_SUB, a, b); }
inline Value operator*(Value a, Value b) { return Apply(LW_MUL, a, b); }
inline Value operator/(Value a, Value b) { return Apply(LW_DIV, a, b); }

class Expression {
 public:
  Value Read(const Tensor& tensor) { return Read(tensor, tensor.input()); }

  Value Read(const Tensor& tensor, lw_input view) {
    inputs_.push_back({tensor.dtype(), kIntegers});
    input_views_.push_back(view);
    return {&steps_, LW_FROM_INPUT, inputs_.size() - 1};
  }

  void Run(const std::vector<std::pair<Value, Tensor*>>& results) {
    std::vector<lw_chain_output> outputs;
    std::vector<lw_output> views;
    for (const auto& [value, tensor] : results) {
      const Value step = value.value.source == LW_FROM_STEP ? value : Apply(LW_IDENTITY, value);
      outputs.push_back({step.value.index, tensor->dtype(), kIntegers});
      views.push_back(tensor->output());
    }
    lanewise::Chain chain({inputs_.size(), inputs_.data(), steps_.size(), steps_.data(),
                           outputs.size(), outputs.data()});
    chain.setup(input_views_, views);
    chain.run();
  }

 private:
  Steps steps_;
  std::vector<lw_chain_input> inputs_;
  std::vector<lw_input> input_views_;
};

}  // namespace conformance

#endif
