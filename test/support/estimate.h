// Reference results that carry the error allowed on them through several operations.
#ifndef LW_TEST_SUPPORT_ESTIMATE_H
#define LW_TEST_SUPPORT_ESTIMATE_H

#include "support/reference.h"

namespace lwtest {

struct Estimate {
  double value = 0;
  double error = 0;  // zero: the result is `value` rounded to f32

  bool known() const { return error < reference::kInfinity; }
};

inline constexpr Estimate kUnspecified = {0, reference::kInfinity};

// Arithmetic in f32, in any sensible order.
Estimate operator+(Estimate a, Estimate b);
Estimate operator-(Estimate a, Estimate b);
Estimate operator*(Estimate a, Estimate b);

// A sum that is as accurate as pairwise summation.
class Sum {
 public:
  void Add(Estimate term);
  Estimate total() const;

 private:
  double value_ = 0, error_ = 0, magnitude_ = 0, terms_ = 0;
};

Estimate Apply(lw_activation f, Estimate x);
Estimate Apply(lw_binary_op op, double a, double b);

// dy * f'(x)
Estimate Gradient(lw_activation f, Estimate x, double dy);
Estimate Gradient(double derivative, Estimate dy);

// The functions whose result alone gives their derivative.
bool HasDerivativeFromY(lw_unary_op op);
double DerivativeFromY(lw_unary_op op, double y);

// The i32 operators.
double IntegerValue(lw_unary_op op, double x);
double IntegerValue(lw_binary_op op, double a, double b);

}  // namespace lwtest

#endif
