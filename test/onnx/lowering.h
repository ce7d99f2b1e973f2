// How each ONNX operator becomes calls to lanewise.
#ifndef LW_TEST_ONNX_LOWERING_H
#define LW_TEST_ONNX_LOWERING_H

#include <functional>

#include "model.h"

namespace conformance {

// One node, about to run.
struct Call {
  const Node& node;
  Tensors& values;
  const Tensors& expected;

  bool has(size_t i) const { return i < node.inputs.size() && !node.inputs[i].empty(); }
  Tensor& in(size_t i) const { return values.at(node.inputs.at(i)); }
  Tensor& out(size_t i, const std::string& type, const Shape& shape) const {
    return values[node.outputs.at(i)] = Tensor::Unwritten(type, shape);
  }
  // An output of the graph, with the type and shape that a runtime would have inferred.
  Tensor& out(size_t i) const {
    const Tensor& model = expected.at(node.outputs.at(i));
    return out(i, model.type, model.shape);
  }
  Attribute attribute(const std::string& name, const Attribute& otherwise = {}) const {
    return node.attributes.contains(name) ? node.attributes.at(name) : otherwise;
  }
  float number(const std::string& name, float otherwise = 0) const {
    return static_cast<float>(attribute(name, {otherwise}).number);
  }
  int64_t axis(int64_t otherwise) const {
    const auto axis = static_cast<int64_t>(number("axis", otherwise));
    return axis < 0 ? axis + in(0).rank() : axis;
  }
};

using Lowerings = std::map<std::string, std::function<void(const Call&)>>;

Lowerings SingleOperators();
Lowerings Chains();
Lowerings Normalizations();
Lowerings Sums();
Lowerings Copies();

}  // namespace conformance

#endif
