#ifndef LW_TEST_SUPPORT_TEXT_H
#define LW_TEST_SUPPORT_TEXT_H

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace lwtest {

// What went wrong, or kRight.
using Fault = std::string;
inline constexpr const char* kRight = "";

inline std::ostream& operator<<(std::ostream& out, const std::vector<int64_t>& list) {
  out << '[';
  for (size_t i = 0; i < list.size(); i++) out << (i > 0 ? ", " : "") << list[i];
  return out << ']';
}

template <class... Parts>
std::string Text(const Parts&... parts) {
  std::ostringstream out;
  out.precision(9);
  (out << ... << parts);
  return out.str();
}

}  // namespace lwtest

#endif
