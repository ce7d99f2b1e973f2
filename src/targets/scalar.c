#include "simd/scalar.h"

#define LW_TARGET lw_target_scalar
#include "kernels/target.h"
