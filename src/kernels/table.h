// Defines the kernels of the ISA header that was included before this one, and install().
// A target that can leave some kernels to the ISA below it names the others in LW_KERNELS.
#include "kernels/catalogue.h"
#include "kernels/steps.h"

#ifndef LW_KERNELS
#define LW_KERNELS ALL_KERNELS
#endif

#define KERNEL(type, row, variant, name, ...)                                                   \
  static void name##_##type##_##variant(const lw_step* step, const lw_rows* slots, size_t rows, \
                                        size_t columns) {                                       \
    run_loop((loop_form){__VA_ARGS__}, name##_step, step, slots, rows, columns);                \
  }
LW_KERNELS
#undef KERNEL

static void lookup(const lw_step* step, const lw_rows* slots, size_t rows, size_t columns) {
  const lw_rows x = slots[step->slot[0]];
  const lw_rows y = slots[step->slot[1]];
  for (ptrdiff_t row = 0; row < (ptrdiff_t)rows; row++) {
    v_lookup_bytes((uint8_t*)y.data + row * y.pitch, (const uint8_t*)x.data + row * x.pitch,
                   columns, step->table);
  }
}

#define KERNEL(type, row, variant, name, ...) \
  tables[type][row][variant] = name##_##type##_##variant;
static void install(lw_kernel_table* tables) {
  LW_KERNELS
  tables[LW_QS8][LW_STEP_LOOKUP][0] = tables[LW_QU8][LW_STEP_LOOKUP][0] = lookup;
}
