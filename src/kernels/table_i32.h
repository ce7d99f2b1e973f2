// The steps that LW_I32 offers. Its values travel as the bits of floats.
#include "kernels/steps.h"

#define TYPE LW_I32
#define INTEGER_UNARY_KERNELS(op, name)                                                  \
  LANE_FUNCTION(name##_integer_lanes) { out[0] = v_from_bits(i_##name(v_bits(in[0]))); } \
  MAP_KERNEL(name, name##_integer_lanes, 0, .inputs = 1, .outputs = 1)
#define INTEGER_BINARY_KERNELS(op, name)                          \
  LANE_FUNCTION(name##_integer_lanes) {                           \
    out[0] = v_from_bits(i_##name(v_bits(in[0]), v_bits(in[1]))); \
  }                                                               \
  PAIR_KERNELS(name, name##_integer_lanes, (op) == LW_DIV ? 50 : 1, false)
#define INTEGER_UNARY_ENTRIES(op, name) UNARY_ENTRIES(op, name, )
#define INTEGER_BINARY_ENTRIES(op, name) BINARY_ENTRIES(op, name, )

LW_INTEGER_UNARY_FUNCTIONS(INTEGER_UNARY_KERNELS)
LW_INTEGER_BINARY_FUNCTIONS(INTEGER_BINARY_KERNELS)

// clang-format off
static const lw_kernel_table TYPED(kernels) = {
    LW_INTEGER_UNARY_FUNCTIONS(INTEGER_UNARY_ENTRIES)
    LW_INTEGER_BINARY_FUNCTIONS(INTEGER_BINARY_ENTRIES)
};
// clang-format on
#undef TYPE
