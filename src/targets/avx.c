// To keep the library small, gradients and the other types keep SSE2's kernels, whose results are
// the same: neither ISA has FMA.
#include "simd/avx.h"

#define LW_TARGET lw_target_avx
#define LW_KERNELS FORWARD_KERNELS
#define LW_PERIODIC_LOOPS 0
#include "kernels/target.h"
