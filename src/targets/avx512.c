// To keep the library small, LW_I32, which is bound by memory, keeps AVX2's kernels.
#include "simd/avx512.h"

#define LW_TARGET lw_target_avx512
#define LW_KERNELS FORWARD_KERNELS GRADIENT_KERNELS NARROW_KERNELS SHORTCUTS
#include "kernels/target.h"
