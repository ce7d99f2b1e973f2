// Picks the kernels for this processor.
#ifndef LW_TARGETS_SELECT_H
#define LW_TARGETS_SELECT_H

#include "library.h"

// Sets the best ISA that this build has and the processor runs, up to `cap` unless that is NULL.
// Kernels that it lacks come from the ISAs below it.
// `cap_source` says where the cap came from, for the message.
lw_status lw_select_target(const char* cap, const char* cap_source, lw_library_state* library);

// The size of the last-level cache.
size_t lw_cache_bytes(void);

#endif
