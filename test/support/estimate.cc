#include "support/estimate.h"

namespace lwtest {
namespace {

constexpr double kRounding = 0x1p-24;

// What the next operation receives.
Estimate Rounded(Estimate x) {
  const double value = static_cast<float>(x.value);
  return {value, x.error == 0 ? 0 : x.error + reference::Ulp(value)};
}

// How far `function`, the value or the derivative of f, can move within the error of x.
double Spread(double (*function)(lw_activation, double), lw_activation f, Estimate x) {
  if (x.error == 0) return 0;
  if (f.op == LW_SIN || f.op == LW_COS) return x.error;
  if (f.op == LW_RECIPROCAL && std::abs(x.value) <= x.error) return reference::kInfinity;
  const double middle = function(f, x.value);
  return std::max(reference::Error(middle, function(f, x.value - x.error)),
                  reference::Error(middle, function(f, x.value + x.error)));
}

double Wrap(int64_t value) { return static_cast<int32_t>(static_cast<uint32_t>(value)); }

}  // namespace

Estimate operator+(Estimate a, Estimate b) {
  const double magnitude = std::abs(a.value) + std::abs(b.value);
  return {a.value + b.value, a.error + b.error + 2 * kRounding * magnitude};
}

Estimate operator-(Estimate a, Estimate b) { return a + Estimate{-b.value, b.error}; }

Estimate operator*(Estimate a, Estimate b) {
  const double value = a.value * b.value;
  return {value, a.error * (std::abs(b.value) + b.error) + b.error * std::abs(a.value) +
                     2 * kRounding * std::abs(value)};
}

void Sum::Add(Estimate term) {
  value_ += term.value;
  error_ += term.error;
  magnitude_ += std::abs(term.value);
  terms_++;
}

Estimate Sum::total() const {
  if (terms_ <= 1) return {value_, error_};
  return {value_, error_ + (std::log2(terms_) + 1) * kRounding * magnitude_};
}

Estimate Apply(lw_activation f, Estimate x) {
  if (!x.known()) return kUnspecified;
  x = Rounded(x);
  const double y = reference::Value(f, x.value);
  const double spread = Spread(reference::Value, f, x);
  const double tolerance = std::isfinite(y) ? reference::Tolerance(f.op, x.value, y) : 0;
  return {y, spread > 0 ? spread + tolerance + reference::Ulp(y) : tolerance};
}

Estimate Apply(lw_binary_op op, double a, double b) {
  const double y = reference::Value(op, a, b);
  return {y, reference::Tolerance(op, y)};
}

Estimate Gradient(lw_activation f, Estimate x, double dy) {
  if (f.op == LW_NO_ACTIVATION) return {dy};
  x = Rounded(x);
  if (!x.known() || std::isnan(reference::Value(f, x.value))) return kUnspecified;
  if (f.op == LW_HARDSIGMOID) x.error += 0x1p-21;  // its kinks are where a rounded sum is 0 or 1
  Estimate dx = Gradient(reference::Derivative(f, x.value), {dy});
  dx.error += reference::Weighted(std::abs(dy), Spread(reference::Derivative, f, x));
  return dx;
}

Estimate Gradient(double derivative, Estimate dy) {
  if (std::abs(derivative) > std::numeric_limits<float>::max()) return kUnspecified;
  const double dx = reference::Weighted(dy.value, derivative);
  return {dx, reference::GradientTolerance(dy.value, dx) + dy.error * std::abs(derivative)};
}

bool HasDerivativeFromY(lw_unary_op op) { return !std::isnan(DerivativeFromY(op, 1)); }

double DerivativeFromY(lw_unary_op op, double y) {
  switch (op) {
    case LW_RELU: return y > 0 ? 1 : 0;
    case LW_SIGMOID: return y * (1 - y);
    case LW_TANH: return 1 - y * y;
    case LW_SQRT: return 0.5 / y;
    case LW_RSQRT: return -0.5 * y * y * y;
    case LW_RECIPROCAL: return -y * y;
    case LW_EXP: return y;
    default: return reference::kNan;
  }
}

double IntegerValue(lw_unary_op op, double x) {
  return Wrap(static_cast<int64_t>(reference::Value({op, 0, 0}, x)));
}

double IntegerValue(lw_binary_op op, double a, double b) {
  if (op == LW_MUL) return Wrap(static_cast<int64_t>(a) * static_cast<int64_t>(b));
  if (op == LW_DIV && b == 0) return 0;
  return Wrap(static_cast<int64_t>(reference::Value(op, a, b)));
}

}  // namespace lwtest
