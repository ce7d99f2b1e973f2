// The table of the 16-bit float type `TYPE`; included once for each. Steps that it lacks run on f32
// between a widening and a narrowing in L1, which costs about three more stores per vector.
#include "kernels/steps.h"

// The steps so short that those stores would set their pace.
#ifndef SHORT_BINARY_STEPS
#define SHORT_UNARY_STEPS(X)    \
  X(LW_IDENTITY, identity, 0, ) \
  X(LW_RELU, relu, 1, ) X(LW_CLAMP, clamp, 2, ) X(LW_HARDSWISH, hardswish, 4, )
#define SHORT_BINARY_STEPS(X) \
  X(LW_ADD, add, 1)           \
  X(LW_SUB, sub, 1) X(LW_MUL, mul, 1) X(LW_DIV, div, 8) X(LW_MIN, min, 3) X(LW_MAX, max, 3)
#endif

CONVERSION_KERNELS(identity_lanes, identity_lanes)
#if LW_HAS_F16
SHORT_UNARY_STEPS(UNARY_KERNELS)
SHORT_BINARY_STEPS(BINARY_KERNELS)
CHANNEL_STEPS(CHANNEL_KERNELS)
#endif

// clang-format off
static const lw_kernel_table TYPED(kernels) = {
    CONVERSION_ENTRIES
#if LW_HAS_F16
    SHORT_UNARY_STEPS(UNARY_ENTRIES)
    SHORT_BINARY_STEPS(BINARY_ENTRIES)
    CHANNEL_STEPS(CHANNEL_ENTRIES)
#endif
};
// clang-format on
#undef TYPE
