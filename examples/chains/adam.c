// An Adam update of the weights and both moments, in place and in one pass. The step size changes
// with each update, so it is a scalar input and the operator is set up only once.
#include <math.h>

#include "chain.h"

#define BETA1 0.9F
#define BETA2 0.999F

enum { WEIGHT, M, V, GRADIENT, RATE };
enum {
  M_KEPT,
  M_ADDED,
  NEW_M,
  V_KEPT,
  SQUARE,
  V_ADDED,
  NEW_V,
  ROOT,
  DIVISOR,
  RATIO,
  CHANGE,
  NEW_W
};

static const lw_chain_input inputs[] = {
    {.dtype = LW_F32}, {.dtype = LW_F32}, {.dtype = LW_F32}, {.dtype = LW_F32}, {.dtype = LW_F32}};
static const lw_chain_step steps[] = {
    [M_KEPT] = {.binary = LW_MUL, .a = INPUT(M), .b = CONSTANT(BETA1)},
    [M_ADDED] = {.binary = LW_MUL, .a = INPUT(GRADIENT), .b = CONSTANT(1 - BETA1)},
    [NEW_M] = {.binary = LW_ADD, .a = STEP(M_KEPT), .b = STEP(M_ADDED)},
    [V_KEPT] = {.binary = LW_MUL, .a = INPUT(V), .b = CONSTANT(BETA2)},
    [SQUARE] = {.unary = LW_SQUARE, .a = INPUT(GRADIENT)},
    [V_ADDED] = {.binary = LW_MUL, .a = STEP(SQUARE), .b = CONSTANT(1 - BETA2)},
    [NEW_V] = {.binary = LW_ADD, .a = STEP(V_KEPT), .b = STEP(V_ADDED)},
    [ROOT] = {.unary = LW_SQRT, .a = STEP(NEW_V)},
    [DIVISOR] = {.binary = LW_ADD, .a = STEP(ROOT), .b = CONSTANT(1e-8F)},
    [RATIO] = {.binary = LW_DIV, .a = STEP(NEW_M), .b = STEP(DIVISOR)},
    [CHANGE] = {.binary = LW_MUL, .a = STEP(RATIO), .b = INPUT(RATE)},
    [NEW_W] = {.binary = LW_SUB, .a = INPUT(WEIGHT), .b = STEP(CHANGE)},
};
static const lw_chain_output outputs[] = {{.step = NEW_W, .dtype = LW_F32},
                                          {.step = NEW_M, .dtype = LW_F32},
                                          {.step = NEW_V, .dtype = LW_F32}};

int main(void) {
  float weight[] = {1, 2, 3};
  float m[COUNT(weight)] = {0};
  float v[COUNT(weight)] = {0};
  const float gradient[] = {0.5F, -2, 0};
  const int64_t n = COUNT(weight);
  float rate = 0;

  const lw_chain_config config = {COUNT(inputs),  inputs,  COUNT(steps), steps,
                                  COUNT(outputs), outputs, LW_CPU};
  const lw_input in[] = {{weight, 1, &n, NULL},
                         {m, 1, &n, NULL},
                         {v, 1, &n, NULL},
                         {gradient, 1, &n, NULL},
                         {.data = &rate}};
  const lw_output out[] = {{weight, 1, &n, NULL}, {m, 1, &n, NULL}, {v, 1, &n, NULL}};
  lw_operator* op = NULL;
  check(lw_create_chain(&config, &op));
  check(lw_setup_chain(op, in, out));
  for (int t = 1; t <= 3; t++) {
    rate = 0.1F * sqrtf(1 - powf(BETA2, (float)t)) / (1 - powf(BETA1, (float)t));
    check(lw_run(op, NULL));
  }
  lw_destroy(op);
  print("weight", weight, COUNT(weight));
  return 0;
}
