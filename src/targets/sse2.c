#include "simd/sse2.h"

#define LW_TARGET lw_target_sse2
#define LW_PERIODIC_LOOPS 0  // to keep the library small
#include "kernels/target.h"
