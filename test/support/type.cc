#include "support/type.h"

#include <fp16.h>

#include "support/device.h"
#include "support/text.h"

namespace lwtest {
namespace {

// The stored value before rounding.
double Steps(const Type& type, double value) {
  if (std::isnan(value)) return type.quantization.zero_point;
  const double lowest = type.dtype == LW_QS8 ? -128 : 0;
  return std::clamp(value / type.quantization.scale + type.quantization.zero_point, lowest,
                    lowest + 255);
}

uint32_t EncodeBf16(float value) {
  if (std::isnan(value)) return 0x7FC0;
  const uint32_t bits = fp32_to_bits(value);
  const uint32_t dropped = bits & 0xFFFF;
  const uint32_t kept = bits >> 16;
  return dropped > 0x8000 || (dropped == 0x8000 && kept % 2 == 1) ? kept + 1 : kept;
}

bool AcceptsNarrowFloat(const Type& type, Estimate expected, double got) {
  const auto [value, error] = expected;
  if (std::isnan(value)) return std::isnan(got);
  if (got >= type.Round(value - error) && got <= type.Round(value + error)) return true;
  const double ulp = type.dtype == LW_F16 ? std::max(0x1p13 * reference::Ulp(value), 0x1p-24)
                                          : 0x1p16 * reference::Ulp(value);
  return error > 0 && std::abs(got - value) <= ulp;
}

}  // namespace

std::string Type::name() const {
  const char* const names[] = {"f32", "f16", "bf16", "i32", "qs8", "qu8"};
  const char* name = names[dtype - LW_F32];
  return quantized() ? Text(name, '(', quantization.scale, ", ", quantization.zero_point, ')')
                     : name;
}

size_t Type::size() const {
  if (quantized()) return 1;
  return dtype == LW_F16 || dtype == LW_BF16 ? 2 : 4;
}

uint32_t Type::Encode(double value) const {
  switch (dtype) {
    case LW_F32: return fp32_to_bits(static_cast<float>(value));
    case LW_F16: return fp16_ieee_from_fp32_value(static_cast<float>(value));
    case LW_BF16: return EncodeBf16(static_cast<float>(value));
    case LW_I32: return static_cast<int32_t>(value);
    default: return static_cast<uint8_t>(std::lrint(Steps(*this, value)));
  }
}

double Type::Decode(uint32_t bits) const {
  const double scale = quantization.scale;
  switch (dtype) {
    case LW_F32: return fp32_from_bits(bits);
    case LW_F16: return fp16_ieee_to_fp32_value(bits);
    case LW_BF16: return fp32_from_bits(bits << 16);
    case LW_I32: return static_cast<int32_t>(bits);
    case LW_QS8: return scale * (static_cast<int8_t>(bits) - quantization.zero_point);
    default: return scale * (static_cast<uint8_t>(bits) - quantization.zero_point);
  }
}

bool Type::Accepts(Estimate expected, double got) const {
  const auto [value, error] = expected;
  if (got == value || !expected.known()) return true;
  if (got == 0 && std::abs(value) < 0x1p-126 && FlushesSubnormals()) return true;
  switch (dtype) {
    case LW_F32: return reference::Within(value, error, static_cast<float>(got));
    case LW_F16:
    case LW_BF16: return AcceptsNarrowFloat(*this, expected, got);
    case LW_I32: return false;
    default:
      return std::abs(Steps(*this, got) - Steps(*this, value)) <=
             std::max(0.501, 0.5 + error / quantization.scale);
  }
}

}  // namespace lwtest
