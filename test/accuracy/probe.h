// One f32 function or gradient under test, and the worst error seen in it.
#ifndef LW_TEST_ACCURACY_PROBE_H
#define LW_TEST_ACCURACY_PROBE_H

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace accuracy {

using Floats = std::vector<float>;

// Each is as long as the others. Unary functions ignore b, and values ignore dy.
struct Inputs {
  Floats a, b, dy;
};

// A right result lies in [low, high] and within `tolerance` of `exact`. A tolerance of zero asks
// for correct rounding, and a negative one marks a result that the contract leaves open.
struct Expected {
  double exact, tolerance, low, high;
};

struct Probe {
  std::string name;
  bool binary;
  std::function<void(const Inputs&, Floats& results)> run;
  std::function<Expected(float a, float b, float dy)> expect;
};

std::vector<Probe> AllProbes();

class Worst {
 public:
  explicit Worst(const Probe& probe) : probe_(probe) {}

  void Check(const Inputs& inputs, const Floats& results, size_t i);
  void Print() const;

  // The error as a fraction of the tolerance: above 1 is a miss.
  double share() const { return share_; }

 private:
  const Probe& probe_;
  double share_ = 0, exact_ = 0;
  float a_ = 0, b_ = 0, result_ = 0;
};

inline float FromBits(uint32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Special values, and `count` seeded inputs of many kinds.
Inputs Sample(size_t count);

// Checks a unary probe on every float from low to high, and on every NaN. dy is 1.
void Sweep(const Probe& probe, float low, float high, Worst& worst);

}  // namespace accuracy

#endif
