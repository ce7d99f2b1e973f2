#include "support/device.h"

#include "support/guarded_memory.h"

namespace lwtest {

lw_device Device() { return LW_CUDA; }
bool Offers(lw_dtype /*dtype*/) { return true; }
bool FlushesSubnormals() { return false; }
Memory Allocate(size_t bytes, Edge edge) { return AllocateGuarded(bytes, edge); }
lw_status RunAndWait(lw_operator* op, const lw_context* context) { return lw_run(op, context); }

}  // namespace lwtest
