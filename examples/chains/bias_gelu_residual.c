// gelu(x + bias) + residual, with one bias per column, written over the residual.
#include "chain.h"

enum { X, BIAS, RESIDUAL };

static const lw_chain_input inputs[] = {{.dtype = LW_F32}, {.dtype = LW_F32}, {.dtype = LW_F32}};
static const lw_chain_step steps[] = {
    {.binary = LW_ADD, .a = INPUT(X), .b = INPUT(BIAS)},
    {.unary = LW_GELU, .a = STEP(0)},
    {.binary = LW_ADD, .a = STEP(1), .b = INPUT(RESIDUAL)},
};
static const lw_chain_output output = {.step = 2, .dtype = LW_F32};

int main(void) {
  const int64_t shape[] = {2, 2};
  const float x[] = {0, 0, 1, 1};
  const float bias[] = {1, -1};
  float residual[] = {1, 2, 3, 4};
  const lw_input views[] = {
      {x, 2, shape, NULL}, {bias, 1, &shape[1], NULL}, {residual, 2, shape, NULL}};
  run_chain(&(lw_chain_config){COUNT(inputs), inputs, COUNT(steps), steps, 1, &output, LW_CPU},
            views, &(lw_output){residual, 2, shape, NULL});
  print("y", residual, COUNT(residual));
  return 0;
}
