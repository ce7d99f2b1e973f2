// The operator that index.html calls.
#include <emscripten.h>
#include <lanewise.h>

// y = gelu(x + bias), for x and y of [rows][columns] and a bias of [columns].
EMSCRIPTEN_KEEPALIVE lw_status bias_gelu(const float* x, const float* bias, float* y, int rows,
                                         int columns) {
  const lw_binary_config config = {.op = LW_ADD, .dtype = LW_F32, .activation = {.op = LW_GELU}};
  const int64_t shape[] = {rows, columns};
  return lw_binary(&config, (lw_input){x, 2, shape, NULL}, (lw_input){bias, 1, shape + 1, NULL},
                   (lw_output){y, 2, shape, NULL}, NULL);
}
