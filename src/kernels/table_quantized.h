// The table of the 8-bit type `TYPE`; included once for each.
#include "kernels/steps.h"

static void TYPED(lookup)(const lw_step* step, const lw_rows* slots, size_t rows, size_t columns) {
  const lw_rows x = slots[step->slot[0]];
  const lw_rows y = slots[step->slot[1]];
  for (ptrdiff_t row = 0; row < (ptrdiff_t)rows; row++) {
    v_lookup_bytes((uint8_t*)y.data + row * y.pitch, (const uint8_t*)x.data + row * x.pitch,
                   columns, step->table);
  }
}

CONVERSION_KERNELS(dequantize_lanes, quantize_lanes)
PAIR_KERNELS(bilinear, bilinear_lanes, 3, true)

// clang-format off
static const lw_kernel_table TYPED(kernels) = {
    CONVERSION_ENTRIES
    PAIR_ENTRIES(LW_STEP_BILINEAR, bilinear)
    [LW_STEP_LOOKUP][0] = TYPED(lookup),
};
// clang-format on
#undef TYPE
