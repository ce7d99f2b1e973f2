#include "common/steps.h"

#include <map>
#include <stdexcept>

namespace bench {
namespace {

// Batch norm keeps its result in t, where the activation's gradient finds it.
std::vector<Case> separate_batch_norm_backward(const Case& c) {
  Case normalize = c;
  normalize.activation.clear();
  normalize.y = named_view(c, "t");
  Case normalize_gradient = normalize;
  normalize.backward = false;
  normalize_gradient.forward = false;
  normalize_gradient.dy = c.da;

  const Case activate = step_cases(c, {{"y", c.activation, {"t"}}}).front();
  Case activate_gradient = activate;
  activate_gradient.forward = false;
  activate_gradient.backward = true;
  activate_gradient.dy = c.dy;
  activate_gradient.da = c.da;
  return {normalize, activate, activate_gradient, normalize_gradient};
}

}  // namespace

const Chain& chain(const std::string& name) {
  static const std::map<std::string, Chain> chains = {
      {"swiglu", {2, {{"y", "silu", {"a"}}, {"y", "mul", {"y", "b"}}}}},
      {"bias_gelu_residual", {3, {{"y", "add", {"a", "b"}, "gelu"}, {"y", "add", {"y", "c"}}}}},
      {"normalize",
       {3, {{"y", "identity", {"a"}}, {"y", "sub", {"y", "b"}}, {"y", "div", {"y", "c"}}}}},
      {"axpy", {2, {{"y", "mul", {"b", "0.5"}}, {"y", "add", {"y", "a"}}}}},
      // The weights a, their gradient b, and the moments c and d.
      {"adam",
       {4,
        {{"t", "sub", {"b", "c"}},
         {"t", "mul", {"t", "0.1"}},
         {"c", "add", {"t", "c"}},
         {"t", "square", {"b"}},
         {"t", "sub", {"t", "d"}},
         {"t", "mul", {"t", "0.001"}},
         {"d", "add", {"t", "d"}},
         {"t", "sqrt", {"d"}},
         {"t", "add", {"t", "1e-8"}},
         {"t", "div", {"c", "t"}},
         {"t", "mul", {"t", "-0.001"}},
         {"a", "add", {"t", "a"}}},
        {"a", "c", "d"}}}};
  if (!chains.contains(name)) throw std::invalid_argument("unknown chain '" + name + "'");
  return chains.at(name);
}

bool is_constant(const std::string& name) { return name.find_first_of("-0123456789") == 0; }

const View& named_view(const Case& c, const std::string& name) {
  if (name == "y") return c.y;
  return c.scratch.contains(name) ? c.scratch.at(name) : c.inputs.at(name.at(0) - 'a');
}

std::vector<Case> step_cases(const Case& c, const std::vector<Step>& steps) {
  std::vector<Case> cases;
  for (const Step& step : steps) {
    Case& next = cases.emplace_back();
    next.kind = step.operands.size() == 1 ? Kind::kUnary : Kind::kBinary;
    next.op = step.op;
    next.activation = step.activation;
    for (const std::string& name : step.operands) next.inputs.push_back(named_view(c, name));
    next.y = named_view(c, step.result);
  }
  return cases;
}

std::vector<Case> separate_cases(const Case& c) {
  if (c.call != Call::kRun || !c.forward) return {};
  if (c.kind == Kind::kChain) return step_cases(c, chain(c.op).steps);
  if (c.activation.empty() && !c.residual) return {};
  if (c.backward) return separate_batch_norm_backward(c);
  Case plain = c;
  plain.activation.clear();
  plain.residual = false;
  const Step rest =
      c.residual ? Step{"y", "add", {"y", "b"}, c.activation} : Step{"y", c.activation, {"y"}};
  return {plain, step_cases(c, {rest}).front()};
}

}  // namespace bench
