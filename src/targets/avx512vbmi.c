// AVX-512 with the VBMI and BF16 extensions, which speed up table lookups and rounding to bf16.
#include "simd/avx512.h"

#define LW_KERNELS CONVERSIONS(LW_BF16, widen, narrow) HALF_SHORTCUTS(LW_BF16)
#include "kernels/table.h"

const lw_target lw_target_avx512vbmi = {.install = install};
