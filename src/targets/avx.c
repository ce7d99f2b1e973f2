#include "simd/avx.h"

#define LW_TARGET lw_target_avx
#include "kernels/target.h"
