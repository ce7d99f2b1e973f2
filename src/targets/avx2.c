#include "simd/avx2.h"

#define LW_TARGET lw_target_avx2
#include "kernels/target.h"
