// AVX has no 256-bit integer operations, so the other types keep SSE2's kernels.
#include "simd/avx.h"

#define LW_TARGET lw_target_avx
#define LW_KERNELS FORWARD_KERNELS GRADIENT_KERNELS
#include "kernels/target.h"
