// (pixel / 255 - mean) / std, from bytes with three channels last to floats.
#include "chain.h"

enum { PIXELS, MEAN, STD };

static const lw_chain_input inputs[] = {
    [PIXELS] = {.dtype = LW_QU8, .quantization = {.scale = 1.0F / 255}},
    [MEAN] = {.dtype = LW_F32},
    [STD] = {.dtype = LW_F32},
};
static const lw_chain_step steps[] = {
    {.binary = LW_SUB, .a = INPUT(PIXELS), .b = INPUT(MEAN)},
    {.binary = LW_DIV, .a = STEP(0), .b = INPUT(STD)},
};
static const lw_chain_output output = {.step = 1, .dtype = LW_F32};

int main(void) {
  const int64_t shape[] = {1, 2, 3};
  const uint8_t pixels[] = {0, 0, 0, 255, 255, 255};
  const float mean[] = {0.485F, 0.456F, 0.406F};
  const float std[] = {0.229F, 0.224F, 0.225F};
  float y[COUNT(pixels)];
  const lw_input views[] = {
      {pixels, 3, shape, NULL}, {mean, 1, &shape[2], NULL}, {std, 1, &shape[2], NULL}};
  run_chain(&(lw_chain_config){COUNT(inputs), inputs, COUNT(steps), steps, 1, &output, LW_CPU},
            views, &(lw_output){y, 3, shape, NULL});
  print("y", y, COUNT(y));
  return 0;
}
