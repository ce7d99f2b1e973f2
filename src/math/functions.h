// The lists that fill every table of functions, on every back end.
#ifndef LW_MATH_FUNCTIONS_H
#define LW_MATH_FUNCTIONS_H

// X(enumerator, name, cost, parameters, gradient)
//   cost:       about how many vector instructions the value takes. It sets the unrolling, and
//               feeds the first guess of whether threads pay.
//   parameters: NONE, ALPHA (nonzero), ALPHA_BETA (alpha nonzero) or BOUNDS (alpha < beta).
//   gradient:   FROM_X, or FROM_X_OR_Y where the result alone gives the derivative too.
#define LW_UNARY_FUNCTIONS(X)                           \
  X(LW_IDENTITY, identity, 0, NONE, FROM_X)             \
  X(LW_RELU, relu, 1, NONE, FROM_X_OR_Y)                \
  X(LW_CLAMP, clamp, 2, BOUNDS, FROM_X)                 \
  X(LW_LEAKY_RELU, leaky_relu, 3, ALPHA, FROM_X)        \
  X(LW_ELU, elu, 15, ALPHA, FROM_X)                     \
  X(LW_HARDSIGMOID, hardsigmoid, 3, ALPHA_BETA, FROM_X) \
  X(LW_HARDSWISH, hardswish, 4, NONE, FROM_X)           \
  X(LW_SIGMOID, sigmoid, 13, NONE, FROM_X_OR_Y)         \
  X(LW_TANH, tanh, 15, NONE, FROM_X_OR_Y)               \
  X(LW_GELU, gelu, 20, NONE, FROM_X)                    \
  X(LW_GELU_TANH, gelu_tanh, 18, NONE, FROM_X)          \
  X(LW_SILU, silu, 13, NONE, FROM_X)                    \
  X(LW_SOFTPLUS, softplus, 22, NONE, FROM_X)            \
  X(LW_MISH, mish, 17, NONE, FROM_X)                    \
  X(LW_ABS, abs, 1, NONE, FROM_X)                       \
  X(LW_NEG, neg, 1, NONE, FROM_X)                       \
  X(LW_SIGN, sign, 3, NONE, FROM_X)                     \
  X(LW_SQUARE, square, 1, NONE, FROM_X)                 \
  X(LW_SQRT, sqrt, 10, NONE, FROM_X_OR_Y)               \
  X(LW_RSQRT, rsqrt, 8, NONE, FROM_X_OR_Y)              \
  X(LW_RECIPROCAL, reciprocal, 8, NONE, FROM_X_OR_Y)    \
  X(LW_EXP, exp, 12, NONE, FROM_X_OR_Y)                 \
  X(LW_LOG, log, 13, NONE, FROM_X)                      \
  X(LW_ERF, erf, 24, NONE, FROM_X)                      \
  X(LW_SIN, sin, 20, NONE, FROM_X)                      \
  X(LW_COS, cos, 20, NONE, FROM_X)                      \
  X(LW_FLOOR, floor, 2, NONE, FROM_X)                   \
  X(LW_CEIL, ceil, 2, NONE, FROM_X)                     \
  X(LW_ROUND, round, 2, NONE, FROM_X)

// X(enumerator, name, cost)
#define LW_BINARY_FUNCTIONS(X) X(LW_ADD, add, 1) X(LW_SUB, sub, 1) LW_NONLINEAR_BINARY_FUNCTIONS(X)
// Only these have a gradient function: add and sub just hand dy on.
#define LW_NONLINEAR_BINARY_FUNCTIONS(X)          \
  X(LW_MUL, mul, 1)                               \
  X(LW_DIV, div, 8)                               \
  X(LW_MIN, min, 3)                               \
  X(LW_MAX, max, 3)                               \
  X(LW_SQUARED_DIFFERENCE, squared_difference, 2) \
  X(LW_PRELU, prelu, 3)                           \
  X(LW_COPYSIGN, copysign, 2)                     \
  X(LW_POW, pow, 90)

// X(enumerator, name): what LW_I32 offers.
#define LW_INTEGER_UNARY_FUNCTIONS(X) \
  X(LW_IDENTITY, identity) X(LW_RELU, relu) X(LW_ABS, abs) X(LW_NEG, neg)
#define LW_INTEGER_BINARY_FUNCTIONS(X) \
  X(LW_ADD, add) X(LW_SUB, sub) X(LW_MUL, mul) X(LW_DIV, div) X(LW_MIN, min) X(LW_MAX, max)

#endif
