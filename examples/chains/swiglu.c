// SwiGLU, silu(a) * b, where a and b are the two halves of each row of one matrix.
#include "chain.h"

static const lw_chain_input inputs[] = {{.dtype = LW_F32}, {.dtype = LW_F32}};
static const lw_chain_step steps[] = {
    {.unary = LW_SILU, .a = INPUT(0)},
    {.binary = LW_MUL, .a = STEP(0), .b = INPUT(1)},
};
static const lw_chain_output output = {.step = 1, .dtype = LW_F32};

int main(void) {
  const float projection[] = {1, -1, 2, 3, 0, 2, 5, -1};
  const int64_t shape[] = {2, 2};
  const int64_t strides[] = {4, 1};
  float y[4];
  run_chain(&(lw_chain_config){COUNT(inputs), inputs, COUNT(steps), steps, 1, &output, LW_CPU},
            (lw_input[]){{projection, 2, shape, strides}, {projection + 2, 2, shape, strides}},
            &(lw_output){y, 2, shape, NULL});
  print("y", y, COUNT(y));
  return 0;
}
