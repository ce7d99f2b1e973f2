#include "simd/sse2.h"

#define LW_TARGET lw_target_sse2
#include "kernels/target.h"
