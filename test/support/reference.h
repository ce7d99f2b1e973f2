// Every function and derivative in double precision, and the error that lanewise may make on it.
#ifndef LW_TEST_SUPPORT_REFERENCE_H
#define LW_TEST_SUPPORT_REFERENCE_H

#include <lanewise.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace reference {

struct UnaryFunction {
  const char* name;
  lw_activation f;
};

inline constexpr UnaryFunction kUnaryFunctions[] = {
    {"identity", {LW_IDENTITY, 0, 0}},
    {"relu", {LW_RELU, 0, 0}},
    {"clamp", {LW_CLAMP, -0.75F, 2.5F}},
    {"leaky_relu", {LW_LEAKY_RELU, 0.1F, 0}},
    {"elu", {LW_ELU, 1.25F, 0}},
    {"hardsigmoid", {LW_HARDSIGMOID, 0.2F, 0.5F}},
    {"hardswish", {LW_HARDSWISH, 0, 0}},
    {"sigmoid", {LW_SIGMOID, 0, 0}},
    {"tanh", {LW_TANH, 0, 0}},
    {"gelu", {LW_GELU, 0, 0}},
    {"gelu_tanh", {LW_GELU_TANH, 0, 0}},
    {"silu", {LW_SILU, 0, 0}},
    {"softplus", {LW_SOFTPLUS, 0, 0}},
    {"mish", {LW_MISH, 0, 0}},
    {"abs", {LW_ABS, 0, 0}},
    {"neg", {LW_NEG, 0, 0}},
    {"sign", {LW_SIGN, 0, 0}},
    {"square", {LW_SQUARE, 0, 0}},
    {"sqrt", {LW_SQRT, 0, 0}},
    {"rsqrt", {LW_RSQRT, 0, 0}},
    {"reciprocal", {LW_RECIPROCAL, 0, 0}},
    {"exp", {LW_EXP, 0, 0}},
    {"log", {LW_LOG, 0, 0}},
    {"erf", {LW_ERF, 0, 0}},
    {"sin", {LW_SIN, 0, 0}},
    {"cos", {LW_COS, 0, 0}},
    {"floor", {LW_FLOOR, 0, 0}},
    {"ceil", {LW_CEIL, 0, 0}},
    {"round", {LW_ROUND, 0, 0}},
};

struct BinaryFunction {
  const char* name;
  lw_binary_op op;
};

inline constexpr BinaryFunction kBinaryFunctions[] = {
    {"add", LW_ADD},
    {"sub", LW_SUB},
    {"mul", LW_MUL},
    {"div", LW_DIV},
    {"min", LW_MIN},
    {"max", LW_MAX},
    {"squared_difference", LW_SQUARED_DIFFERENCE},
    {"prelu", LW_PRELU},
    {"copysign", LW_COPYSIGN},
    {"pow", LW_POW},
};

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kPi = 3.14159265358979323846;

// ---- Values ---------------------------------------------------------------------------------

inline double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
inline double Softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
inline double NormalCdf(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }
inline double Sign(double x) { return x == 0 ? 0 : std::copysign(1.0, x); }

// gelu_tanh(x) = x * Sigmoid(GeluTanhArgument(x)), which does not cancel for negative x.
inline double GeluTanhArgument(double x) { return std::sqrt(8 / kPi) * x * (1 + 0.044715 * x * x); }

// x * weight, where a weight of zero also wins over an infinite x.
inline double Weighted(double x, double weight) { return weight == 0 ? 0 : x * weight; }

inline double Value(lw_activation f, double x) {
  if (std::isnan(x)) return x;
  const double alpha = f.alpha;
  const double beta = f.beta;
  switch (f.op) {
    case LW_NO_ACTIVATION:
    case LW_IDENTITY: return x;
    case LW_RELU: return std::max(x, 0.0);
    case LW_CLAMP: return std::clamp(x, alpha, beta);
    case LW_LEAKY_RELU: return x > 0 ? x : alpha * x;
    case LW_ELU: return x > 0 ? x : alpha * std::expm1(x);
    case LW_HARDSIGMOID: return std::clamp(alpha * x + beta, 0.0, 1.0);
    case LW_HARDSWISH: return Weighted(x, std::clamp(x + 3, 0.0, 6.0) / 6);
    case LW_SIGMOID: return Sigmoid(x);
    case LW_TANH: return std::tanh(x);
    case LW_GELU: return Weighted(x, NormalCdf(x));
    case LW_GELU_TANH: return Weighted(x, Sigmoid(GeluTanhArgument(x)));
    case LW_SILU: return Weighted(x, Sigmoid(x));
    case LW_SOFTPLUS: return Softplus(x);
    case LW_MISH: return Weighted(x, std::tanh(Softplus(x)));
    case LW_ABS: return std::abs(x);
    case LW_NEG: return -x;
    case LW_SIGN: return Sign(x);
    case LW_SQUARE: return x * x;
    case LW_SQRT: return std::sqrt(x);
    case LW_RSQRT: return 1 / std::sqrt(x);
    case LW_RECIPROCAL: return 1 / x;
    case LW_EXP: return std::exp(x);
    case LW_LOG: return std::log(x);
    case LW_ERF: return std::erf(x);
    case LW_SIN: return std::sin(x);
    case LW_COS: return std::cos(x);
    case LW_FLOOR: return std::floor(x);
    case LW_CEIL: return std::ceil(x);
    case LW_ROUND: return std::nearbyint(x);
  }
  return kNan;
}

inline double Minimum(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return kNan;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

inline double Value(lw_binary_op op, double a, double b) {
  switch (op) {
    case LW_ADD: return a + b;
    case LW_SUB: return a - b;
    case LW_MUL: return a * b;
    case LW_DIV: return a / b;
    case LW_MIN: return Minimum(a, b);
    case LW_MAX: return -Minimum(-a, -b);
    case LW_SQUARED_DIFFERENCE: return std::pow(static_cast<float>(a - b), 2.0);
    case LW_PRELU: return a > 0 ? a : a * b;
    case LW_COPYSIGN: return std::copysign(a, b);
    case LW_POW: return std::pow(a, b);
  }
  return kNan;
}

// ---- Derivatives ----------------------------------------------------------------------------

inline double Derivative(lw_activation f, double x) {
  const double alpha = f.alpha;
  const double beta = f.beta;
  switch (f.op) {
    case LW_NO_ACTIVATION:
    case LW_IDENTITY: return 1;
    case LW_RELU: return x > 0 ? 1 : 0;
    case LW_CLAMP: return x > alpha && x < beta ? 1 : 0;
    case LW_LEAKY_RELU: return x > 0 ? 1 : alpha;
    case LW_ELU: return x > 0 ? 1 : alpha * std::exp(x);
    case LW_HARDSIGMOID: return alpha * x + beta > 0 && alpha * x + beta < 1 ? alpha : 0;
    case LW_HARDSWISH:
      if (x >= 3) return 1;
      return x <= -3 ? 0 : x / 3 + 0.5;
    case LW_SIGMOID: return Sigmoid(x) * Sigmoid(-x);
    case LW_TANH: return 4 * Sigmoid(2 * x) * Sigmoid(-2 * x);
    case LW_GELU: return NormalCdf(x) + Weighted(x, std::exp(-x * x / 2) / std::sqrt(2 * kPi));
    case LW_GELU_TANH: {
      const double u = GeluTanhArgument(x);
      const double slope = std::sqrt(8 / kPi) * (1 + 3 * 0.044715 * x * x);
      return Sigmoid(u) + Weighted(x * slope, Sigmoid(u) * Sigmoid(-u));
    }
    case LW_SILU: return Sigmoid(x) + Weighted(x, Sigmoid(x) * Sigmoid(-x));
    case LW_SOFTPLUS: return Sigmoid(x);
    case LW_MISH: {
      const double s = Softplus(x);
      return std::tanh(s) + Weighted(x, Sigmoid(x) * 4 * Sigmoid(2 * s) * Sigmoid(-2 * s));
    }
    case LW_ABS: return Sign(x);
    case LW_NEG: return -1;
    case LW_SQUARE: return 2 * x;
    case LW_SQRT: return 0.5 / std::sqrt(x);
    case LW_RSQRT: return -0.5 / (x * std::sqrt(x));
    case LW_RECIPROCAL: return -1 / (x * x);
    case LW_EXP: return std::exp(x);
    case LW_LOG: return 1 / x;
    case LW_ERF: return 2 / std::sqrt(kPi) * std::exp(-x * x);
    case LW_SIN: return std::cos(x);
    case LW_COS: return -std::sin(x);
    case LW_SIGN:
    case LW_FLOOR:
    case LW_CEIL:
    case LW_ROUND: return 0;
  }
  return kNan;
}

struct Partials {
  double a, b;
};

inline Partials Derivative(lw_binary_op op, double a, double b) {
  switch (op) {
    case LW_ADD: return {1, 1};
    case LW_SUB: return {1, -1};
    case LW_MUL: return {b, a};
    case LW_DIV: return {1 / b, -a / (b * b)};
    case LW_MIN:
    case LW_MAX:
      if (a == b) return {0.5, 0.5};
      return (a < b) == (op == LW_MIN) ? Partials{1, 0} : Partials{0, 1};
    case LW_SQUARED_DIFFERENCE: return {2 * (a - b), 2 * (b - a)};
    case LW_PRELU: return a > 0 ? Partials{1, 0} : Partials{b, a};
    case LW_COPYSIGN: return {Sign(a) * std::copysign(1.0, b), 0};
    case LW_POW: {
      // For a huge b, b - 1 rounds to an even number.
      const double lower = a == -1 ? -std::pow(a, b) : std::pow(a, b - 1);
      return {Weighted(lower, b), Weighted(std::log(a), std::pow(a, b))};
    }
  }
  return {kNan, kNan};
}

// ---- Tolerances -----------------------------------------------------------------------------

// The distance between neighbouring f32 values around `exact`.
inline double Ulp(double exact) {
  double power = std::clamp(std::abs(exact), 0x1p-126, 0x1p127);
  uint64_t bits = 0;
  std::memcpy(&bits, &power, sizeof bits);
  bits = bits >> 52 << 52;  // drops the fraction, much faster than ilogb and ldexp do
  std::memcpy(&power, &bits, sizeof bits);
  return std::isnan(exact) ? 0x1p-149 : power * 0x1p-23;
}

// |got - exact|, where an overflow counts as 2^128; infinite if only one of them is NaN.
inline double Error(double exact, double got) {
  if (std::isnan(exact) || std::isnan(got)) {
    return std::isnan(exact) && std::isnan(got) ? 0 : kInfinity;
  }
  if (std::isinf(got)) return std::max(0.0, 0x1p128 - (got > 0 ? exact : -exact));
  return std::abs(got - exact);
}

inline double ErrorInUlps(double exact, double got) { return Error(exact, got) / Ulp(exact); }

// The bound in ULP. Zero: the result is exact or correctly rounded.
inline double UlpBound(lw_unary_op op) {
  switch (op) {
    case LW_EXP:
    case LW_LOG:
    case LW_RSQRT: return 3;
    case LW_SIGMOID:
    case LW_TANH:
    case LW_ELU:
    case LW_ERF:
    case LW_SOFTPLUS:
    case LW_SIN:
    case LW_COS:
    case LW_HARDSIGMOID:
    case LW_HARDSWISH: return 4;
    case LW_SILU:
    case LW_MISH:
    case LW_GELU:
    case LW_GELU_TANH: return 6;
    default: return 0;
  }
}

inline double UlpBound(lw_binary_op op) { return op == LW_POW ? 4 : 0; }

// What an approximated function may be off by, however small its result.
inline constexpr double kNegligible = 1e-35;

// The largest Error() allowed in an f32 result. Zero: it must be `exact`, correctly rounded.
inline double Tolerance(lw_unary_op op, double x, double exact) {
  if (UlpBound(op) == 0) return 0;
  if ((op == LW_GELU || op == LW_GELU_TANH) && x < 0) {
    return x < -8 ? 0x1p-22 : std::clamp(1e-3 * std::abs(exact), kNegligible, 0x1p-22);
  }
  const bool hard = op == LW_HARDSIGMOID || op == LW_HARDSWISH;
  return std::max(UlpBound(op) * Ulp(exact), hard ? 0x1p-22 : kNegligible);
}

inline double Tolerance(lw_binary_op op, double exact) {
  return UlpBound(op) == 0 ? 0 : std::max(UlpBound(op) * Ulp(exact), kNegligible);
}

// The largest Error() allowed in `exact` = dy * derivative.
inline double GradientTolerance(double dy, double exact) {
  return std::max(8 * Ulp(exact), 0x1p-20 * std::abs(dy));
}

// Whether y is a value that the function can take at x, however small its error. NaN is.
inline bool InRange(lw_unary_op op, double x, double y) {
  switch (op) {
    case LW_SIGMOID:
    case LW_HARDSIGMOID: return !(y < 0 || y > 1);
    case LW_TANH:
    case LW_ERF:
    case LW_SIN:
    case LW_COS: return !(std::abs(y) > 1);
    case LW_EXP:
    case LW_SOFTPLUS: return !(y < 0);
    case LW_GELU:
    case LW_GELU_TANH: return !(x < 0 && y > 0);
    default: return true;
  }
}

inline bool Within(double exact, double tolerance, float got) {
  return Error(tolerance == 0 ? static_cast<float>(exact) : exact, got) <= tolerance;
}

// Whether `got` is a right f32 result for f(x). The sign of a zero is not compared.
inline bool Accepts(lw_activation f, float x, float got) {
  const double exact = Value(f, x);
  return InRange(f.op, x, got) && Within(exact, Tolerance(f.op, x, exact), got);
}

inline bool Accepts(lw_binary_op op, float a, float b, float got) {
  const double exact = Value(op, a, b);
  return Within(exact, Tolerance(op, exact), got);
}

}  // namespace reference

#endif
