#include "simd/neon.h"

#define LW_TARGET lw_target_neonfma
#include "kernels/target.h"
