// All that the operator suites know of where they run. A test program links one implementation.
#ifndef LW_TEST_SUPPORT_DEVICE_H
#define LW_TEST_SUPPORT_DEVICE_H

#include <lanewise.h>

#include <cstddef>
#include <memory>

namespace lwtest {

lw_device Device();

// Whether operators compute on this type. Conversions and chains take quantized types regardless.
bool Offers(lw_dtype dtype);

// Whether the hardware reads and writes subnormal numbers as zero.
bool FlushesSubnormals();

// The end of a block at which a stray access faults, where the platform can arrange that.
enum class Edge { kStart, kEnd };

// Memory that both the test and the device can read and write.
using Memory = std::shared_ptr<unsigned char>;
Memory Allocate(size_t bytes, Edge edge);

lw_status RunAndWait(lw_operator* op, const lw_context* context = nullptr);

}  // namespace lwtest

#endif
