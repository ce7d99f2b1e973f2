// Defines the lw_target named LW_TARGET from the ISA header that was included before this one.
// A target that can leave some kernels to the ISA below it names the others in LW_KERNELS.
#include "kernels/broadcast.h"
#include "kernels/catalogue.h"
#include "kernels/channels.h"
#include "kernels/copy.h"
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

static void stream_fence(void) { v_stream_fence(); }

#define KERNEL(type, row, variant, name, ...) {name##_##type##_##variant, type, row, variant},
static const lw_kernel_entry entries[] = {
    {lookup, LW_QS8, LW_STEP_LOOKUP, 0}, {lookup, LW_QU8, LW_STEP_LOOKUP, 0}, LW_KERNELS};

const lw_target LW_TARGET = {
    .lanes = LW_LANES,
    .entries = entries,
    .entry_count = LW_COUNT_OF(entries),
    .copy = copy,
    .spread = spread,
    .fold = fold,
    .accumulate = accumulate,
    .stream_fence = stream_fence,
    .channels = {from_running, from_saved, refine_saved, from_samples, recentre, from_moments,
                 gradients},
};
