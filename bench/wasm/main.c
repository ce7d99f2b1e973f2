// Times lanewise beside plain C loops, checks that the two agree, and prints a Markdown table.
// An argument keeps only the cases whose names contain it.
#include <emscripten.h>
#include <lanewise.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plain.h"

enum { CAPACITY = 1 << 18, MOST_CHANNELS = 1024, ROUNDS = 9, ROUND_MS = 4 };

typedef enum kind { UNARY, FLAT, ROW, COLUMN, TRAIN_FIRST, TRAIN_LAST } kind;

typedef struct bench_case {
  const char* name;
  kind kind;
  int op;
  plain_loop* plain;
  int64_t shape[2];
} bench_case;

static const bench_case kCases[] = {
    {"sigmoid", UNARY, LW_SIGMOID, plain_sigmoid, {50, 576}},
    {"tanh", UNARY, LW_TANH, plain_tanh, {50, 576}},
    {"gelu", UNARY, LW_GELU, plain_gelu, {50, 576}},
    {"silu", UNARY, LW_SILU, plain_silu, {50, 576}},
    {"elu", UNARY, LW_ELU, plain_elu, {50, 576}},
    {"softplus", UNARY, LW_SOFTPLUS, plain_softplus, {50, 576}},
    {"exp", UNARY, LW_EXP, plain_exp, {50, 576}},
    {"hardswish", UNARY, LW_HARDSWISH, plain_hardswish, {50, 576}},
    {"relu", UNARY, LW_RELU, plain_relu, {50, 576}},
    {"add", FLAT, LW_ADD, plain_add, {4, 784}},
    {"add", FLAT, LW_ADD, plain_add, {50, 576}},
    {"mul", FLAT, LW_MUL, plain_mul, {50, 576}},
    {"div", FLAT, LW_DIV, plain_div, {50, 576}},
    {"sub a row", ROW, LW_SUB, plain_sub_row, {20000, 2}},
    {"sub a row", ROW, LW_SUB, plain_sub_row, {50176, 3}},
    {"sub a row", ROW, LW_SUB, plain_sub_row, {5000, 7}},
    {"mul by a column", COLUMN, LW_MUL, plain_mul_column, {20000, 2}},
    {"mul by a column", COLUMN, LW_MUL, plain_mul_column, {10000, 3}},
    {"div by a column", COLUMN, LW_DIV, plain_div_column, {10000, 3}},
    {"div by a column", COLUMN, LW_DIV, plain_div_column, {10000, 4}},
    {"batch-norm training, channels first", TRAIN_FIRST, 0, plain_train_first, {64, 784}},
    {"batch-norm training, channels first", TRAIN_FIRST, 0, plain_train_first, {960, 49}},
    {"batch-norm training, channels last", TRAIN_LAST, 0, plain_train_last, {12544, 3}},
    {"batch-norm training, channels last", TRAIN_LAST, 0, plain_train_last, {3136, 16}},
    {"batch-norm training, channels last", TRAIN_LAST, 0, plain_train_last, {784, 64}},
};

static void check(lw_status status) {
  if (status == LW_OK) return;
  fprintf(stderr, "%s\n", lw_last_error());
  exit(EXIT_FAILURE);
}

static lw_operator* prepare(const bench_case* c, const operands* o) {
  const lw_input x = {o->x, 2, c->shape, NULL};
  const lw_output y = {o->y, 2, c->shape, NULL};
  lw_operator* op = NULL;
  if (c->kind == UNARY) {
    const lw_unary_config config = {.op = c->op, .alpha = c->op == LW_ELU, .dtype = LW_F32};
    check(lw_create_unary(&config, &op));
    check(lw_setup_unary(op, x, y));
  } else if (c->kind == TRAIN_FIRST || c->kind == TRAIN_LAST) {
    const int axis = c->kind == TRAIN_LAST;
    const lw_batch_norm_config config = {.dtype = LW_F32,
                                         .channels = c->shape[axis],
                                         .channel_axis = axis,
                                         .epsilon = EPSILON,
                                         .training = true};
    const lw_batch_norm_args args = {.x = x,
                                     .y = y,
                                     .scale = o->scale,
                                     .bias = o->bias,
                                     .running_mean = o->running_mean,
                                     .running_var = o->running_var,
                                     .new_running_mean = o->running_mean,
                                     .new_running_var = o->running_var,
                                     .batch_weight = BATCH_WEIGHT,
                                     .saved_mean = o->mean,
                                     .saved_invstd = o->invstd};
    check(lw_create_batch_norm(&config, &op));
    check(lw_setup_batch_norm(op, &args));
  } else {
    const int64_t b_shape[] = {c->kind == ROW ? 1 : c->shape[0],
                               c->kind == COLUMN ? 1 : c->shape[1]};
    check(lw_create_binary(&(lw_binary_config){.op = c->op, .dtype = LW_F32}, &op));
    check(lw_setup_binary(op, x, (lw_input){o->b, 2, b_shape, NULL}, y));
  }
  return op;
}

// Nanoseconds per element of the operator, or of the plain loop if that is NULL.
static double time_round(const bench_case* c, const operands* o, lw_operator* op) {
  const double start = emscripten_get_now();
  double elapsed = 0;
  double elements = 0;
  for (int calls = 1; elapsed < ROUND_MS; calls += calls / 4 + 1) {
    for (int i = 0; i < calls; i++) {
      if (op != NULL) {
        check(lw_run(op, NULL));
      } else {
        c->plain(o);
      }
    }
    elements += (double)calls * o->rows * o->columns;
    elapsed = emscripten_get_now() - start;
  }
  return 1e6 * elapsed / elements;
}

static int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double times[ROUNDS]) {
  qsort(times, ROUNDS, sizeof times[0], by_value);
  return times[ROUNDS / 2];
}

static float* random_floats(size_t count, float low, float high) {
  float* values = aligned_alloc(64, count * sizeof(float));
  if (values == NULL) abort();
  for (size_t i = 0; i < count; i++) values[i] = low + (high - low) * (float)drand48();
  return values;
}

static bool agree(const bench_case* c, const operands* o, lw_operator* op) {
  static float expected[CAPACITY];
  const size_t count = o->rows * o->columns;
  c->plain(o);
  memcpy(expected, o->y, count * sizeof(float));
  memset(o->y, 0xff, count * sizeof(float));
  check(lw_run(op, NULL));
  for (size_t i = 0; i < count; i++) {
    if (!(fabsf(o->y[i] - expected[i]) <= 1e-4F * (1 + fabsf(expected[i])))) return false;
  }
  return true;
}

int main(int argc, char** argv) {
  operands o = {.x = random_floats(CAPACITY, -6, 6),
                .b = random_floats(CAPACITY, 0.5F, 2),
                .y = random_floats(CAPACITY, 0, 0)};
  float** arrays[] = {&o.scale, &o.bias, &o.running_mean, &o.running_var, &o.mean, &o.invstd};
  for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
    *arrays[i] = random_floats(MOST_CHANNELS, 0.5F, 1.5F);

  printf("| Case | Shape | Plain C, ns | lanewise (%s), ns | Speed-up |\n", lw_isa_name());
  printf("| --- | --- | ---: | ---: | ---: |\n");
  for (const bench_case* c = kCases; c < kCases + sizeof kCases / sizeof kCases[0]; c++) {
    if (argc > 1 && strstr(c->name, argv[1]) == NULL) continue;
    o.rows = c->shape[0];
    o.columns = c->shape[1];
    lw_operator* op = prepare(c, &o);
    if (!agree(c, &o, op)) {
      fprintf(stderr, "%s: the results differ\n", c->name);
      return EXIT_FAILURE;
    }
    double plain[ROUNDS];
    double ours[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      plain[round] = time_round(c, &o, NULL);
      ours[round] = time_round(c, &o, op);
    }
    printf("| %s | %zu x %zu | %.3f | %.3f | %.1f |\n", c->name, o.rows, o.columns, median(plain),
           median(ours), median(plain) / median(ours));
    lw_destroy(op);
  }
}
