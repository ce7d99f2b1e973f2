// ONNX operators that are one unary or binary operator, or one chain.
#include <cmath>

#include "expression.h"
#include "lowering.h"

namespace conformance {
namespace {

void RunUnary(const Call& c, lw_unary_config config, const std::string& y_type) {
  Tensor& y = c.out(0, y_type, c.in(0).shape);
  config.dtype = c.in(0).dtype();
  config.y_dtype = y.dtype();
  lanewise::check(lw_unary(&config, c.in(0).input(), y.output(), nullptr));
}

void RunUnary(const Call& c, lw_unary_op op, float alpha = 0, float beta = 0) {
  RunUnary(c, {op, alpha, beta, {}, {}, kIntegers, kIntegers}, c.in(0).type);
}

Tensor& BroadcastOutput(const Call& c) {
  Shape shape;
  for (size_t i = 0; c.has(i); i++) {
    const Shape& other = c.in(i).shape;
    Shape both(std::max(shape.size(), other.size()));
    lanewise::check(
        lw_broadcast_shape(shape.size(), shape.data(), other.size(), other.data(), both.data()));
    shape = both;
  }
  return c.out(0, c.in(0).type, shape);
}

// Any number of operands, from left to right.
void RunFold(const Call& c, lw_binary_op op, const std::function<Value(Value)>& finish) {
  Expression e;
  Value result = e.Read(c.in(0));
  for (size_t i = 1; c.has(i); i++) result = Apply(op, result, e.Read(c.in(i)));
  e.Run({{finish(result), &BroadcastOutput(c)}});
}

// ONNX's uint8 truncates and wraps, where LW_QU8 rounds and saturates.
Value Wrap(Value x) { return Apply(LW_FLOOR, x) - 256 * Apply(LW_FLOOR, x / 256); }

void RunBinary(const Call& c, lw_binary_op op) {
  if (c.node.inputs.size() != 2) return RunFold(c, op, std::identity());
  if (c.in(0).type == "UINT8" && op <= LW_DIV) return RunFold(c, op, Wrap);
  const lw_binary_config config = {op, c.in(0).dtype(), {}, kIntegers, kIntegers, kIntegers};
  if (c.in(1).dtype() != config.dtype) throw Excluded("no INT32 mixed with FLOAT");
  lanewise::check(
      lw_binary(&config, c.in(0).input(), c.in(1).input(), BroadcastOutput(c).output(), nullptr));
}

void RunQuantization(const Call& c) {
  const bool quantizes = c.node.op == "QuantizeLinear";
  if (c.in(1).count() == 1) {
    const lw_quantization q = {static_cast<float>(c.in(1)[0]), static_cast<int32_t>(c.in(2)[0])};
    return RunUnary(c, {.op = LW_IDENTITY, .x_quantization = q, .y_quantization = q},
                    quantizes ? c.in(2).type : "FLOAT");
  }
  Shape per_axis(c.in(0).rank() - c.axis(1), 1);
  per_axis[0] = c.in(1).count();
  Expression e;
  const Value x = e.Read(c.in(0));
  const Value scale = e.Read(c.in(1), lanewise::input(c.in(1).bytes.data(), per_axis));
  const Value zero = e.Read(c.in(2), lanewise::input(c.in(2).bytes.data(), per_axis));
  e.Run({{quantizes ? Apply(LW_ROUND, x / scale) + zero : (x - zero) * scale, &c.out(0)}});
}

using Values = std::vector<Value>;

// The optimizers take a rate and a step count, then for n tensors each: the weights, the gradients
// and the states. `update` gets the weight, the regularised gradient and the states of one.
void RunOptimizer(const Call& c, size_t states,
                  const std::function<Values(const Values&)>& update) {
  const size_t n = c.node.outputs.size() / (1 + states);
  for (size_t t = 0; t < n; t++) {
    Expression e;
    Values values;
    for (size_t i = 0; i < 2 + states; i++) values.push_back(e.Read(c.in(2 + i * n + t)));
    values[1] = c.number("norm_coefficient") * values[0] + values[1];
    std::vector<std::pair<Value, Tensor*>> results;
    for (const Value& value : update(values)) {
      results.emplace_back(value, &c.out(results.size() * n + t));
    }
    e.Run(results);
  }
}

void RunAdagrad(const Call& c) {
  const double rate = c.in(0)[0] / (1 + c.in(1)[0] * c.number("decay_factor"));
  RunOptimizer(c, 1, [&](const Values& v) -> Values {
    const Value squares = v[2] + v[1] * v[1];
    return {v[0] - rate * v[1] / (Apply(LW_SQRT, squares) + c.number("epsilon", 1e-6F)), squares};
  });
}

void RunAdam(const Call& c) {
  const double alpha = c.number("alpha", 0.9F), beta = c.number("beta", 0.999F), t = c.in(1)[0];
  const double correction = t > 0 ? std::sqrt(1 - std::pow(beta, t)) / (1 - std::pow(alpha, t)) : 1;
  RunOptimizer(c, 2, [&](const Values& v) -> Values {
    const Value mean = alpha * v[2] + (1 - alpha) * v[1];
    const Value squares = beta * v[3] + (1 - beta) * v[1] * v[1];
    const Value step = mean / (Apply(LW_SQRT, squares) + c.number("epsilon", 1e-6F));
    const Value weight = v[0] - c.in(0)[0] * correction * step;
    return {(1 - c.number("norm_coefficient_post")) * weight, mean, squares};
  });
}

void RunMomentum(const Call& c) {
  const double alpha = c.number("alpha"), beta = c.in(1)[0] > 0 ? c.number("beta") : 1;
  RunOptimizer(c, 1, [&](const Values& v) -> Values {
    const Value velocity = alpha * v[2] + beta * v[1];
    const bool looks_ahead = c.attribute("mode").text == "nesterov";
    return {v[0] - c.in(0)[0] * (looks_ahead ? v[1] + alpha * velocity : velocity), velocity};
  });
}

// 1 where x > limit, otherwise 0.
Value Above(Value x, Value limit) { return Apply(LW_RELU, Apply(LW_SIGN, x - limit)); }

}  // namespace

Lowerings SingleOperators() {
  Lowerings table = {
      {"LeakyRelu", [](const Call& c) { RunUnary(c, LW_LEAKY_RELU, c.number("alpha", 0.01F)); }},
      {"Elu", [](const Call& c) { RunUnary(c, LW_ELU, c.number("alpha", 1)); }},
      {"HardSigmoid",
       [](const Call& c) {
         RunUnary(c, LW_HARDSIGMOID, c.number("alpha", 0.2F), c.number("beta", 0.5F));
       }},
      {"Clip",
       [](const Call& c) {
         RunUnary(c, LW_CLAMP, c.has(1) ? c.in(1)[0] : -INFINITY, c.has(2) ? c.in(2)[0] : INFINITY);
       }},
      {"Cast", [](const Call& c) { RunUnary(c, {LW_IDENTITY}, c.attribute("to").text); }},
      {"CastLike", [](const Call& c) { RunUnary(c, {LW_IDENTITY}, c.in(1).type); }},
      {"QuantizeLinear", RunQuantization},
      {"DequantizeLinear", RunQuantization}};
  const std::map<std::string, lw_unary_op> unary = {{"Abs", LW_ABS},
                                                    {"Ceil", LW_CEIL},
                                                    {"Cos", LW_COS},
                                                    {"Erf", LW_ERF},
                                                    {"Exp", LW_EXP},
                                                    {"Floor", LW_FLOOR},
                                                    {"HardSwish", LW_HARDSWISH},
                                                    {"Identity", LW_IDENTITY},
                                                    {"Log", LW_LOG},
                                                    {"Neg", LW_NEG},
                                                    {"Reciprocal", LW_RECIPROCAL},
                                                    {"Relu", LW_RELU},
                                                    {"Round", LW_ROUND},
                                                    {"Sigmoid", LW_SIGMOID},
                                                    {"Sign", LW_SIGN},
                                                    {"Sin", LW_SIN},
                                                    {"Softplus", LW_SOFTPLUS},
                                                    {"Sqrt", LW_SQRT},
                                                    {"Tanh", LW_TANH}};
  const std::map<std::string, lw_binary_op> binary = {
      {"Add", LW_ADD}, {"Div", LW_DIV},     {"Max", LW_MAX}, {"Min", LW_MIN}, {"Mul", LW_MUL},
      {"Pow", LW_POW}, {"PRelu", LW_PRELU}, {"Sub", LW_SUB}, {"Sum", LW_ADD}};
  for (const auto& [name, op] : unary) table[name] = [op](const Call& c) { RunUnary(c, op); };
  for (const auto& [name, op] : binary) table[name] = [op](const Call& c) { RunBinary(c, op); };
  return table;
}

Lowerings Chains() {
  const std::map<std::string, Value (*)(const Call&, Value)> formulas = {
      {"Acosh", [](const Call&, Value x) { return Apply(LW_LOG, x + Apply(LW_SQRT, x * x - 1)); }},
      {"Asinh", [](const Call&, Value x) { return Apply(LW_LOG, x + Apply(LW_SQRT, x * x + 1)); }},
      {"Atanh", [](const Call&, Value x) { return Apply(LW_LOG, (1 + x) / (1 - x)) / 2; }},
      {"Cosh", [](const Call&, Value x) { return (Apply(LW_EXP, x) + Apply(LW_EXP, 0 - x)) / 2; }},
      {"Sinh", [](const Call&, Value x) { return (Apply(LW_EXP, x) - Apply(LW_EXP, 0 - x)) / 2; }},
      {"Tan", [](const Call&, Value x) { return Apply(LW_SIN, x) / Apply(LW_COS, x); }},
      {"Softsign", [](const Call&, Value x) { return x / (1 + Apply(LW_ABS, x)); }},
      {"Mean",
       [](const Call& c, Value sum) { return sum / static_cast<double>(c.node.inputs.size()); }},
      {"Celu",
       [](const Call& c, Value x) {
         return c.number("alpha", 1) * Apply(LW_ELU, x / c.number("alpha", 1), 1);
       }},
      {"Selu",
       [](const Call& c, Value x) {
         return c.number("gamma", 1.050701F) * Apply(LW_ELU, x, c.number("alpha", 1.6732632F));
       }},
      {"ThresholdedRelu",
       [](const Call& c, Value x) { return x * Above(x, c.number("alpha", 1)); }},
      {"Shrink", [](const Call& c, Value x) {
         return (x - c.number("bias") * Apply(LW_SIGN, x)) *
                Above(Apply(LW_ABS, x), c.number("lambd", 0.5F));
       }}};
  Lowerings table = {{"Adagrad", RunAdagrad}, {"Adam", RunAdam}, {"Momentum", RunMomentum}};
  for (const auto& [name, formula] : formulas) {
    table[name] = [formula](const Call& c) {
      RunFold(c, LW_ADD, [&](Value x) { return formula(c, x); });
    };
  }
  return table;
}

}  // namespace conformance
