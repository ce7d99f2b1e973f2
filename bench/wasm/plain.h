// The loops that one would write without a library.
#ifndef LW_BENCH_WASM_PLAIN_H
#define LW_BENCH_WASM_PLAIN_H

#include <stddef.h>

#define EPSILON 1e-5F
#define BATCH_WEIGHT 0.1F

// x and y are [rows][columns]. The arrays from scale on have an entry per channel.
typedef struct operands {
  size_t rows, columns;
  float *x, *b, *y;
  float *scale, *bias, *running_mean, *running_var, *mean, *invstd;
} operands;

typedef void plain_loop(const operands* o);

plain_loop plain_relu, plain_hardswish, plain_sigmoid, plain_tanh, plain_gelu, plain_silu,
    plain_elu, plain_softplus, plain_exp;
plain_loop plain_add, plain_mul, plain_div;      // b is [rows][columns]
plain_loop plain_sub_row;                        // b is [columns]
plain_loop plain_mul_column, plain_div_column;   // b is [rows][1]
plain_loop plain_train_first, plain_train_last;  // a channel is a row, or a column

#endif
