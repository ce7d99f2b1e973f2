#include <string_view>

#include "support/device.h"
#include "support/guarded_memory.h"

namespace lwtest {

lw_device Device() { return LW_CPU; }

bool Offers(lw_dtype /*dtype*/) { return true; }

bool FlushesSubnormals() {
#ifdef __arm__
  return std::string_view(lw_isa_name()) != "scalar";
#else
  return false;
#endif
}

Memory Allocate(size_t bytes, Edge edge) { return AllocateGuarded(bytes, edge); }

lw_status RunAndWait(lw_operator* op, const lw_context* context) { return lw_run(op, context); }

}  // namespace lwtest
