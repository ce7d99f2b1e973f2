#include "simd/neon.h"

#define LW_TARGET lw_target_neon
#include "kernels/target.h"
