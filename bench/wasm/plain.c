#include "plain.h"

#include <math.h>

// `restrict` leaves the compiler free to vectorise.
#define LOOPS(name, outer, inner, value)                                          \
  static void name##_loops(size_t rows, size_t columns, const float* restrict xs, \
                           const float* restrict b, float* restrict y) {          \
    (void)b;                                                                      \
    for (size_t row = 0; row < rows; row++) {                                     \
      for (size_t i = 0; i < columns; i++) {                                      \
        const float x = xs[row * columns + i];                                    \
        y[row * columns + i] = (value);                                           \
      }                                                                           \
    }                                                                             \
  }                                                                               \
  void plain_##name(const operands* o) { name##_loops(outer, inner, o->x, o->b, o->y); }
#define FLAT(name, value) LOOPS(name, 1, (o->rows) * (o->columns), value)
#define BY_ROWS(name, value) LOOPS(name, o->rows, o->columns, value)

FLAT(relu, x < 0 ? 0 : x)
FLAT(hardswish, (x < -3 ? 0 : x > 3 ? 6 : x + 3) * x * (1.0F / 6))
FLAT(sigmoid, 1 / (1 + expf(-x)))
FLAT(tanh, tanhf(x))
FLAT(gelu, 0.5F * x * (1 + erff(x * 0.70710678F)))
FLAT(silu, x / (1 + expf(-x)))
FLAT(elu, x > 0 ? x : expm1f(x))
FLAT(softplus, log1pf(expf(x)))
FLAT(exp, expf(x))
FLAT(add, x + b[i])
FLAT(mul, b[i] * x)
FLAT(div, x / b[i])
BY_ROWS(sub_row, x - b[i])
BY_ROWS(mul_column, b[row] * x)
BY_ROWS(div_column, x / b[row])

// Batch norm in three passes, with sums in f32: faster than sums in double, and less accurate.

static void finish_channel(const operands* o, size_t c, float mean, float squares, float count) {
  o->mean[c] = mean;
  o->invstd[c] = 1 / sqrtf(squares / count + EPSILON);
  o->running_mean[c] += BATCH_WEIGHT * (mean - o->running_mean[c]);
  o->running_var[c] += BATCH_WEIGHT * (squares / (count - 1) - o->running_var[c]);
}

void plain_train_first(const operands* o) {
  const size_t n = o->columns;
  for (size_t c = 0; c < o->rows; c++) {
    const float* restrict x = o->x + c * n;
    float* restrict y = o->y + c * n;
    float sum = 0;
    for (size_t i = 0; i < n; i++) sum += x[i];
    const float mean = sum / (float)n;
    float squares = 0;
    for (size_t i = 0; i < n; i++) squares += (x[i] - mean) * (x[i] - mean);
    finish_channel(o, c, mean, squares, (float)n);
    const float gain = o->invstd[c] * o->scale[c];
    const float bias = o->bias[c];
    for (size_t i = 0; i < n; i++) y[i] = (x[i] - mean) * gain + bias;
  }
}

static void train_last(const operands* o, const float* restrict x, const float* restrict bias,
                       float* restrict y) {
  const size_t rows = o->rows;
  const size_t n = o->columns;
  float mean[n];
  float squares[n];
  float gain[n];
  for (size_t c = 0; c < n; c++) mean[c] = squares[c] = 0;
  for (size_t i = 0; i < rows * n; i += n) {
    for (size_t c = 0; c < n; c++) mean[c] += x[i + c];
  }
  for (size_t c = 0; c < n; c++) mean[c] /= (float)rows;
  for (size_t i = 0; i < rows * n; i += n) {
    for (size_t c = 0; c < n; c++) squares[c] += (x[i + c] - mean[c]) * (x[i + c] - mean[c]);
  }
  for (size_t c = 0; c < n; c++) {
    finish_channel(o, c, mean[c], squares[c], (float)rows);
    gain[c] = o->invstd[c] * o->scale[c];
  }
  for (size_t i = 0; i < rows * n; i += n) {
    for (size_t c = 0; c < n; c++) y[i + c] = (x[i + c] - mean[c]) * gain[c] + bias[c];
  }
}

void plain_train_last(const operands* o) { train_last(o, o->x, o->bias, o->y); }
