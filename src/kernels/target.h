// Defines the lw_target named LW_TARGET from the ISA header that was included before this one.
#include "kernels/broadcast.h"
#include "kernels/channels.h"
#include "kernels/copy.h"
#include "kernels/table.h"

static void stream_fence(void) { v_stream_fence(); }

const lw_target LW_TARGET = {
    .install = install,
    .lanes = LW_LANES,
    .copy = copy,
    .spread = spread,
    .fold = fold,
    .accumulate = accumulate,
    .stream_fence = stream_fence,
    .channels = {from_running, from_saved, refine_saved, from_samples, recentre, from_moments,
                 gradients},
};
