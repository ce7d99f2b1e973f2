// What each function accepts.
#ifndef LW_OPERATORS_FUNCTIONS_H
#define LW_OPERATORS_FUNCTIONS_H

#include "lanewise.h"

// `role` starts the message: "op", "activation", "step 3".
lw_status lw_check_unary(lw_activation function, lw_dtype dtype, const char* role);
lw_status lw_check_binary(lw_binary_op function, lw_dtype dtype, const char* role);

// Like lw_check_unary, but LW_NO_ACTIVATION is welcome.
lw_status lw_check_activation(lw_activation activation, lw_dtype dtype);

lw_status lw_check_differentiable(lw_dtype dtype);

static inline bool lw_activates(lw_activation activation) { return activation.op > LW_IDENTITY; }

const char* lw_unary_name(lw_unary_op function);
bool lw_has_gradient_from_y(lw_unary_op function);

#endif
