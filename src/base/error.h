// Error messages: one per thread, written only when a call fails.
#ifndef LW_BASE_ERROR_H
#define LW_BASE_ERROR_H

#include "base/compiler.h"
#include "lanewise.h"

LW_COLD_PRINTF(1, 2) void lw_set_error(const char* format, ...);

// Records the message and evaluates to the status.
#define LW_FAIL(status, ...) (lw_set_error(__VA_ARGS__), (status))

#define LW_REQUIRE(condition, status, ...)                                \
  do {                                                                    \
    if (LW_UNLIKELY(!(condition))) return LW_FAIL((status), __VA_ARGS__); \
  } while (0)

#define LW_REQUIRE_POINTER(pointer) \
  LW_REQUIRE((pointer) != NULL, LW_ERROR_ARGUMENT, #pointer " is NULL")

#define LW_TRY(call)                                   \
  do {                                                 \
    const lw_status failure = (call);                  \
    if (LW_UNLIKELY(failure != LW_OK)) return failure; \
  } while (0)

// "[2, 3]", for a message. The text lasts until this thread's fourth call after this one.
const char* lw_list_text(size_t count, const int64_t* values);

#endif
