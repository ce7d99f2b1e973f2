// Choices that are the same on every platform, and that a fuzzer can steer.
#ifndef LW_TEST_SUPPORT_RANDOM_H
#define LW_TEST_SUPPORT_RANDOM_H

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string_view>
#include <utility>

namespace lwtest {

class Random {
 public:
  // The bytes of `script` make the first choices.
  explicit Random(uint32_t seed, std::string_view script = {}) : engine_(seed), script_(script) {
    const uint64_t first = engine_();
    engine_.seed(first ^ first >> 29);  // so that neighbouring seeds have nothing in common
  }

  int Below(size_t limit) {
    if (script_.empty() || limit > 256) return static_cast<int>(uint64_t{Bits()} * limit >> 32);
    const auto byte = static_cast<uint8_t>(script_.front());
    script_.remove_prefix(1);
    return static_cast<int>(byte % limit);
  }

  int Between(int low, int high) { return low + Below(high - low + 1); }
  bool OneIn(size_t n) { return Below(n) == 0; }

  uint32_t Bits() { return static_cast<uint32_t>(engine_() >> 32); }
  double Uniform(double low, double high) { return low + (high - low) * (Bits() * 0x1p-32); }

  template <class List>
  auto Pick(const List& list) {
    return *(std::begin(list) + Below(std::size(list)));
  }

  template <class T>
  T Pick(std::initializer_list<T> list) {
    return Pick<std::initializer_list<T>>(list);
  }

  // std::shuffle differs between standard libraries.
  template <class List>
  void Shuffle(List& list) {
    for (size_t i = list.size(); i > 1; i--) std::swap(list[i - 1], list[Below(i)]);
  }

 private:
  std::linear_congruential_engine<uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
  std::string_view script_;
};

}  // namespace lwtest

#endif
