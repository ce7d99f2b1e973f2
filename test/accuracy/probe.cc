#include "probe.h"

#include <cfloat>
#include <cstdio>
#include <cstdlib>

#include "support/device.h"
#include "support/reference.h"

namespace accuracy {
namespace {

using reference::kInfinity;

constexpr Expected kOpen = {0, -1, -kInfinity, kInfinity};

void Require(lw_status status) {
  if (status == LW_OK) return;
  std::puts(lw_last_error());
  std::exit(EXIT_FAILURE);
}

// Vectors of one length, as tensors.
struct Views {
  int64_t length;
  lw_input In(const Floats& values) const { return {values.data(), 1, &length, nullptr}; }
  lw_output Out(Floats& values) const { return {values.data(), 1, &length, nullptr}; }
};

enum class Pass { kValue, kGradient, kGradientFromY, kSecondGradient };

void Run(lw_activation f, Pass pass, const Inputs& in, Floats& results) {
  const Views v = {static_cast<int64_t>(in.a.size())};
  lw_unary_config config = {};
  config.op = f.op;
  config.alpha = f.alpha;
  config.beta = f.beta;
  config.dtype = LW_F32;
  if (pass != Pass::kGradient) Require(lw_unary(&config, v.In(in.a), v.Out(results), nullptr));
  if (pass == Pass::kValue) return;

  lw_operator* op = nullptr;
  Require(lw_create_unary(&config, &op));
  Require(pass == Pass::kGradient
              ? lw_setup_unary_backward(op, v.In(in.a), {}, v.In(in.dy), v.Out(results))
              : lw_setup_unary_backward(op, {}, v.In(results), v.In(in.dy), v.Out(results)));
  Require(lw_run(op, nullptr));
  lw_destroy(op);
}

void Run(lw_binary_op function, Pass pass, const Inputs& in, Floats& results) {
  const Views v = {static_cast<int64_t>(in.a.size())};
  lw_binary_config config = {};
  config.op = function;
  config.dtype = LW_F32;
  if (pass == Pass::kValue) {
    Require(lw_binary(&config, v.In(in.a), v.In(in.b), v.Out(results), nullptr));
    return;
  }
  Floats other(results.size());
  const bool first = pass == Pass::kGradient;
  lw_operator* op = nullptr;
  Require(lw_create_binary(&config, &op));
  Require(lw_setup_binary_backward(op, v.In(in.a), v.In(in.b), v.In(in.dy),
                                   v.Out(first ? results : other), v.Out(first ? other : results)));
  Require(lw_run(op, nullptr));
  lw_destroy(op);
}

// A gradient is open where the function is undefined, or where f32 cannot hold it or its slope.
Expected GradientOf(double value, double derivative, float dy) {
  if (!(std::abs(value) <= FLT_MAX && std::abs(derivative) <= FLT_MAX)) return kOpen;
  const double exact = dy * derivative;
  return {exact, reference::GradientTolerance(dy, exact), -kInfinity, kInfinity};
}

// The nearest of 0, 1 and infinity, in the direction given, that the function never passes.
double RangeLimit(lw_unary_op op, float x, double direction) {
  if (!reference::InRange(op, x, direction * 0.5)) return 0;
  return reference::InRange(op, x, direction * 2) ? direction * kInfinity : direction;
}

Expected Expect(lw_activation f, Pass pass, float x, float /*b*/, float dy) {
  const double y = reference::Value(f, x);
  if (pass != Pass::kValue) return GradientOf(y, reference::Derivative(f, x), dy);
  const bool exact = std::isinf(x) || !std::isfinite(y);
  return {y, exact ? 0 : reference::Tolerance(f.op, x, y), RangeLimit(f.op, x, -1),
          RangeLimit(f.op, x, 1)};
}

Expected Expect(lw_binary_op op, Pass pass, float a, float b, float dy) {
  const double y = reference::Value(op, a, b);
  if (pass == Pass::kValue) {
    return {y, std::isfinite(y) ? reference::Tolerance(op, y) : 0, -kInfinity, kInfinity};
  }
  if (!std::isfinite(a) || !std::isfinite(b)) return kOpen;
  const reference::Partials slopes = reference::Derivative(op, a, b);
  // These factors of the formulas can overflow while the gradient does not.
  if (op == LW_DIV && std::abs(dy * slopes.a) > FLT_MAX) return kOpen;
  if (op == LW_POW && std::abs(y / a) > FLT_MAX) return kOpen;
  return GradientOf(y, pass == Pass::kGradient ? slopes.a : slopes.b, dy);
}

template <class Function>
Probe MakeProbe(const std::string& name, Function f, Pass pass) {
  return {name, std::is_same_v<Function, lw_binary_op>,
          [=](const Inputs& inputs, Floats& results) { Run(f, pass, inputs, results); },
          [=](float a, float b, float dy) { return Expect(f, pass, a, b, dy); }};
}

double Share(const Expected& e, float result) {
  if (e.tolerance < 0) return 0;
  if (result < e.low || result > e.high) return kInfinity;
  if (e.tolerance == 0) return reference::Within(e.exact, 0, result) ? 0 : kInfinity;
  return reference::Error(e.exact, result) / e.tolerance;
}

// ARMv7's NEON takes subnormal operands and results for zero.
bool MayBeFlushed(const Inputs& in, const Expected& e, const Floats& results, size_t i) {
  static const bool flushes = lwtest::FlushesSubnormals();
  const auto tiny = [](double x) { return x != 0 && std::abs(x) < FLT_MIN; };
  return flushes && (tiny(in.a[i]) || tiny(in.b[i]) || (tiny(e.exact) && results[i] == 0));
}

}  // namespace

std::vector<Probe> AllProbes() {
  std::vector<Probe> probes;
  for (const auto& [text, f] : reference::kUnaryFunctions) {
    const std::string name = text;
    probes.push_back(MakeProbe(name, f, Pass::kValue));
    probes.push_back(MakeProbe(name + "_gradient", f, Pass::kGradient));
    for (const lw_unary_op op :
         {LW_RELU, LW_SIGMOID, LW_TANH, LW_SQRT, LW_RSQRT, LW_RECIPROCAL, LW_EXP}) {
      if (op != f.op) continue;
      probes.push_back(MakeProbe(name + "_gradient_from_y", f, Pass::kGradientFromY));
    }
  }
  for (const auto& [text, op] : reference::kBinaryFunctions) {
    const std::string name = text;
    probes.push_back(MakeProbe(name, op, Pass::kValue));
    probes.push_back(MakeProbe(name + "_da", op, Pass::kGradient));
    probes.push_back(MakeProbe(name + "_db", op, Pass::kSecondGradient));
  }
  return probes;
}

void Worst::Check(const Inputs& inputs, const Floats& results, size_t i) {
  const Expected expected = probe_.expect(inputs.a[i], inputs.b[i], inputs.dy[i]);
  const double share = MayBeFlushed(inputs, expected, results, i) ? 0 : Share(expected, results[i]);
  if (share <= share_) return;
  share_ = share;
  exact_ = expected.exact;
  a_ = inputs.a[i];
  b_ = inputs.b[i];
  result_ = results[i];
}

void Worst::Print() const {
  std::printf("%-4s %-27s", share_ <= 1 ? "ok" : "MISS", probe_.name.c_str());
  if (share_ == 0) {
    std::puts(" correctly rounded");
    return;
  }
  std::printf(" %5.1f%% of the bound, %.3g ULP, at %.9g", 100 * share_,
              reference::ErrorInUlps(exact_, result_), a_);
  if (probe_.binary) std::printf(", %.9g", b_);
  std::printf(": %.9g for %.9g\n", result_, exact_);
}

}  // namespace accuracy
