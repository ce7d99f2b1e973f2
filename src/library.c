#include "library.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/system.h"
#include "targets/select.h"

enum { ALIGNMENT = 64 };
enum { UNSET, BEING_SET, SET };

lw_library_state lw_library;
static atomic_int state;

static lw_status set_up(lw_options options) {
  LW_REQUIRE((options.allocate == NULL) == (options.release == NULL), LW_ERROR_ARGUMENT,
             "options: give both allocate and release, or neither");
  if (options.allocate == NULL) {
    options.allocate = lw_system_allocate;
    options.release = lw_system_release;
  }
  const char* cap = options.max_isa;
  if (cap == NULL) {
    cap = getenv("LANEWISE_ISA");
    if (cap != NULL && *cap == '\0') cap = NULL;
  }
  LW_TRY(lw_select_target(cap, options.max_isa != NULL ? "max_isa" : "LANEWISE_ISA", &lw_library));
  lw_library.cache_bytes = lw_cache_bytes();
  lw_library.options = options;
  return LW_OK;
}

lw_status lw_initialize(const lw_options* options) {
  // Not call_once: a failed attempt must leave the library open to another.
  while (atomic_load_explicit(&state, memory_order_acquire) != SET) {
    int expected = UNSET;
    if (!atomic_compare_exchange_weak(&state, &expected, BEING_SET)) continue;
    const lw_status status = set_up(options != NULL ? *options : (lw_options){0});
    atomic_store(&state, status == LW_OK ? SET : UNSET);
    return status;
  }
  LW_REQUIRE(options == NULL, LW_ERROR_STATE,
             "options came too late: the library is already initialized, for %s",
             lw_library.isa_name);
  return LW_OK;
}

int lw_version(void) { return LW_VERSION; }

const char* lw_isa_name(void) {
  return lw_initialize(NULL) == LW_OK ? lw_library.isa_name : "none";
}

lw_status lw_allocate(size_t size, const char* what, void** memory) {
  *memory =
      lw_library.options.allocate(lw_library.options.user, lw_round_up(size, ALIGNMENT), ALIGNMENT);
  LW_REQUIRE(*memory != NULL, LW_ERROR_MEMORY, "could not allocate %zu bytes for %s", size, what);
  return LW_OK;
}

void lw_release(void* memory) {
  if (memory != NULL) lw_library.options.release(lw_library.options.user, memory);
}
