// AVX-512 with the VBMI and BF16 extensions. They matter only to these types; the rest of the
// target is AVX-512's.
#include "simd/avx512.h"

#define TYPE LW_BF16
#include "kernels/table_half.h"
#define TYPE LW_QS8
#include "kernels/table_quantized.h"
#define TYPE LW_QU8
#include "kernels/table_quantized.h"

const lw_target lw_target_avx512vbmi = {
    .kernels = {
        [LW_BF16] = &kernels_LW_BF16, [LW_QS8] = &kernels_LW_QS8, [LW_QU8] = &kernels_LW_QU8}};
