// Binds a program whose outputs all have the broadcast shape of its inputs: the forward pass of
// unary and binary operators and of chains.
#ifndef LW_OPERATORS_MAP_H
#define LW_OPERATORS_MAP_H

#include "operators/operator.h"

// The layouts of the last binding, so that a setup call that changes only pointers plans nothing.
typedef struct lw_layouts {
  size_t inputs, tensors;  // no tensors: nothing is remembered
  struct lw_layout {
    size_t rank;
    bool has_strides;
    uint16_t same_as;      // a mask of the earlier tensors that an output is exactly
    uint8_t misalignment;  // the address bits that must be clear
    ptrdiff_t low, high;   // as in lw_view
    ptrdiff_t start;       // of the nest, from the data pointer
  } layout[LW_MAX_TENSORS];
  int64_t numbers[6 * LW_MAX_RANK];  // each tensor's shape, then its strides
} lw_layouts;

// The tensors of a map, inputs first, in the order of its program's slots.
typedef struct lw_map {
  const lw_input* tensors;
  const char* const* names;
  size_t inputs;
} lw_map;

// Validates the tensors and binds the operator to them. The task's program must be written.
lw_status lw_setup_map(lw_operator* op, lw_task* task, lw_layouts* layouts, lw_map map);

// Binds the operator if the tensors are valid and differ from the last only in where they are.
bool lw_move_map(lw_operator* op, lw_task* task, const lw_layouts* layouts,
                 const lw_input* tensors);

// Validates and runs, with no operator.
lw_status lw_run_map(lw_task* task, const lw_map* map, lw_device device, const lw_context* context);

// Binds the operator to a complete pass with one phase and no sums.
lw_status lw_bind_pass(lw_operator* op, lw_task* task);

#endif
