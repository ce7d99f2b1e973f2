// a + alpha * b, with alpha fixed when the chain is created.
#include "chain.h"

static const lw_chain_input inputs[] = {{.dtype = LW_F32}, {.dtype = LW_F32}};
static const lw_chain_step steps[] = {
    {.binary = LW_MUL, .a = CONSTANT(0.5F), .b = INPUT(1)},
    {.binary = LW_ADD, .a = INPUT(0), .b = STEP(0)},
};
static const lw_chain_output output = {.step = 1, .dtype = LW_F32};

int main(void) {
  const float a[] = {1, 2, 3};
  const float b[] = {10, 20, 30};
  const int64_t length = COUNT(a);
  float y[COUNT(a)];
  run_chain(&(lw_chain_config){COUNT(inputs), inputs, COUNT(steps), steps, 1, &output, LW_CPU},
            (lw_input[]){{a, 1, &length, NULL}, {b, 1, &length, NULL}},
            &(lw_output){y, 1, &length, NULL});
  print("y", y, COUNT(y));
  return 0;
}
