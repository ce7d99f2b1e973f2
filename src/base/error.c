#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_SIZE = 640, LISTS = 4, LIST_SIZE = 128 };

static _Thread_local char message[MESSAGE_SIZE];

void lw_set_error(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
}

const char* lw_last_error(void) { return message; }

const char* lw_list_text(size_t count, const int64_t* values) {
  static _Thread_local char lists[LISTS][LIST_SIZE];
  static _Thread_local unsigned next;
  char* text = lists[next++ % LISTS];
  int length = snprintf(text, LIST_SIZE, "[");
  for (size_t i = 0; i < count && length < LIST_SIZE; i++) {
    length += snprintf(text + length, (size_t)(LIST_SIZE - length), "%s%" PRId64, i ? ", " : "",
                       values[i]);
  }
  if (length < LIST_SIZE) (void)snprintf(text + length, (size_t)(LIST_SIZE - length), "]");
  return text;
}

const char* lw_status_name(lw_status status) {
  switch (status) {
    case LW_OK: return "LW_OK";
    case LW_ERROR_ARGUMENT: return "LW_ERROR_ARGUMENT";
    case LW_ERROR_SHAPE: return "LW_ERROR_SHAPE";
    case LW_ERROR_OVERLAP: return "LW_ERROR_OVERLAP";
    case LW_ERROR_STATE: return "LW_ERROR_STATE";
    case LW_ERROR_UNSUPPORTED: return "LW_ERROR_UNSUPPORTED";
    case LW_ERROR_MEMORY: return "LW_ERROR_MEMORY";
    case LW_ERROR_DEVICE: return "LW_ERROR_DEVICE";
  }
  return "unknown status";
}
