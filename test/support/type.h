// The element types: how they store a real value, and which stored results are right.
#ifndef LW_TEST_SUPPORT_TYPE_H
#define LW_TEST_SUPPORT_TYPE_H

#include <cstdint>
#include <string>

#include "support/estimate.h"

namespace lwtest {

struct Type {
  lw_dtype dtype = LW_F32;
  lw_quantization quantization = {};

  std::string name() const;
  size_t size() const;
  bool quantized() const { return dtype == LW_QS8 || dtype == LW_QU8; }

  uint32_t Encode(double value) const;
  double Decode(uint32_t bits) const;
  double Round(double value) const { return Decode(Encode(value)); }
  bool Accepts(Estimate expected, double got) const;
};

inline constexpr Type kF32 = {LW_F32};
inline constexpr Type kF16 = {LW_F16};
inline constexpr Type kBf16 = {LW_BF16};
inline constexpr Type kI32 = {LW_I32};
inline constexpr Type kQs8 = {LW_QS8, {0x3p-6F, -5}};
inline constexpr Type kQu8 = {LW_QU8, {0x5p-7F, 121}};

inline constexpr Type kFloatTypes[] = {kF32, kF16, kBf16};
inline constexpr Type kRealTypes[] = {kF32, kF16, kBf16, kQs8, kQu8};

}  // namespace lwtest

#endif
