// Defines the lw_target named LW_TARGET from the ISA header that was included before this one.
#include "kernels/table_f32.h"
#include "kernels/table_i32.h"
#define TYPE LW_F16
#include "kernels/table_half.h"
#define TYPE LW_BF16
#include "kernels/table_half.h"
#define TYPE LW_QS8
#include "kernels/table_quantized.h"
#define TYPE LW_QU8
#include "kernels/table_quantized.h"

#include "kernels/broadcast.h"
#include "kernels/channels.h"
#include "kernels/copy.h"

static void stream_fence(void) { v_stream_fence(); }

const lw_target LW_TARGET = {
    .lanes = LW_LANES,
    .kernels = {[LW_F32] = &kernels_LW_F32,
                [LW_F16] = &kernels_LW_F16,
                [LW_BF16] = &kernels_LW_BF16,
                [LW_I32] = &kernels_LW_I32,
                [LW_QS8] = &kernels_LW_QS8,
                [LW_QU8] = &kernels_LW_QU8},
    .copy = copy,
    .spread = spread,
    .fold = fold,
    .accumulate = accumulate,
    .stream_fence = stream_fence,
    .channels = {from_running, from_saved, refine_saved, from_samples, recentre, from_moments,
                 gradients},
};
