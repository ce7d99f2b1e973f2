// The state that lw_initialize sets, once.
#ifndef LW_LIBRARY_H
#define LW_LIBRARY_H

#include "targets/target.h"

typedef struct lw_library_state {
  const lw_target* target;
  const char* isa_name;
  size_t cache_bytes;  // of the last level
  lw_options options;
  lw_kernel_table kernels[LW_DTYPE_END];  // only LW_F32 has every step
} lw_library_state;

// Read it only after lw_initialize has succeeded on this thread.
extern lw_library_state lw_library;

static inline bool lw_has_kernel(int step) { return lw_library.kernels[LW_F32][step][0] != NULL; }

// Aligned to a cache line. `what` names the memory in the message.
lw_status lw_allocate(size_t size, const char* what, void** memory);
void lw_release(void* memory);

#endif
