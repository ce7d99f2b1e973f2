#include "simd/avx512.h"

#define LW_TARGET lw_target_avx512
#include "kernels/target.h"
