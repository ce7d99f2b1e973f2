// What C11 has a function for, but Windows and older Android and iOS do not.
#ifndef LW_BASE_SYSTEM_H
#define LW_BASE_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

// The allocator of lw_options that the C library provides.
void* lw_system_allocate(void* user, size_t size, size_t alignment);
void lw_system_release(void* user, void* memory);

// A clock that never goes back.
int64_t lw_nanoseconds(void);

#endif
