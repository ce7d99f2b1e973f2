// Shorthand for the operands of a step, and the life of a chain that is run once.
#ifndef LW_EXAMPLES_CHAINS_CHAIN_H
#define LW_EXAMPLES_CHAINS_CHAIN_H

#include "../example.h"

#define INPUT(i) {.source = LW_FROM_INPUT, .index = (i)}
#define STEP(i) {.source = LW_FROM_STEP, .index = (i)}
#define CONSTANT(value) {.source = LW_FROM_CONSTANT, .constant = (value)}

static inline void run_chain(const lw_chain_config* config, const lw_input* inputs,
                             const lw_output* outputs) {
  lw_operator* op = NULL;
  check(lw_create_chain(config, &op));
  check(lw_setup_chain(op, inputs, outputs));
  check(lw_run(op, NULL));
  lw_destroy(op);
}

#endif
