#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include "base/system.h"

#if defined(_WIN32)

#include <malloc.h>
#include <windows.h>

void* lw_system_allocate(void* user, size_t size, size_t alignment) {
  return _aligned_malloc(size, alignment);
}

void lw_system_release(void* user, void* memory) { _aligned_free(memory); }

int64_t lw_nanoseconds(void) {
  LARGE_INTEGER ticks;
  LARGE_INTEGER per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return (int64_t)(1e9 * (double)ticks.QuadPart / (double)per_second.QuadPart);
}

#else

#include <stdlib.h>
#include <time.h>

void* lw_system_allocate(void* user, size_t size, size_t alignment) {
  void* memory = NULL;
  return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

void lw_system_release(void* user, void* memory) { free(memory); }

int64_t lw_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif
