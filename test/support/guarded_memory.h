#ifndef LW_TEST_SUPPORT_GUARDED_MEMORY_H
#define LW_TEST_SUPPORT_GUARDED_MEMORY_H

#include "support/device.h"

namespace lwtest {

// Host memory whose `edge` touches an inaccessible page; plain memory where there are no pages.
Memory AllocateGuarded(size_t bytes, Edge edge);

}  // namespace lwtest

#endif
