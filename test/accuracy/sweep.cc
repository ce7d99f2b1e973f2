// A reference costs 30 times what the library does. But over a block of consecutive floats, most
// functions are a parabola to far better than an ULP, so the parabola screens the block and only
// the results that might be the worst so far meet the reference.
#include <algorithm>
#include <cmath>

#include "probe.h"

namespace accuracy {
namespace {

constexpr int kBlock = 1024;
constexpr int kBatch = 16 * kBlock;

class Block {
 public:
  Block(const Probe& probe, const Inputs& inputs, const Floats& results, int start, Worst& worst)
      : probe_(probe), inputs_(inputs), results_(results), start_(start), worst_(worst) {}

  void Check() {
    if (CheckAsConstant() || CheckAsParabola()) return;
    for (int i = 0; i < kBlock; i++) CheckOne(i);
  }

 private:
  Expected Expect(int i) const { return probe_.expect(inputs_.a[start_ + i], 0, 1); }
  void CheckOne(int i) { worst_.Check(inputs_, results_, start_ + i); }

  template <class Predicate>
  int Count(Predicate holds) const {
    const float* results = &results_[start_];
    int count = 0;
    for (int i = 0; i < kBlock; i++) count += holds(i, results[i]) ? 1 : 0;
    return count;
  }

  // Where the library gives one value or only NaN, the ends of the block are the farthest off.
  bool CheckAsConstant() {
    const float first = results_[start_];
    const bool nan = std::isnan(first);
    if (Count([=](int, float y) { return nan ? y == y : y != first; }) > 0) return false;
    CheckOne(0);
    CheckOne(kBlock - 1);
    return true;
  }

  bool CheckAsParabola() {
    constexpr int kMiddle = kBlock / 2;
    constexpr int kReach = kMiddle - 1;
    const Expected left = Expect(kMiddle - kReach);
    const Expected middle = Expect(kMiddle);
    const Expected right = Expect(kMiddle + kReach);
    const double slope = (right.exact - left.exact) / (2 * kReach);
    const double bend = (right.exact + left.exact - 2 * middle.exact) / (2 * kReach * kReach);
    const auto parabola = [=](int i) {
      const double t = i - kMiddle;
      return middle.exact + t * (slope + t * bend);
    };
    const double tolerance = std::min({left.tolerance, middle.tolerance, right.tolerance});
    if (std::max({left.tolerance, middle.tolerance, right.tolerance}) < 0) return true;
    // A cubic term would show most at about this point.
    constexpr int kWitness = kBlock / 5;
    if (!(std::abs(parabola(kWitness) - Expect(kWitness).exact) < 1e-3 * tolerance)) return false;

    const double limit = std::max(worst_.share(), 0.01) * tolerance;
    const auto far_off = [=](int i, float y) { return !(std::abs(y - parabola(i)) <= limit); };
    const auto outside = [low = static_cast<float>(middle.low),
                          high = static_cast<float>(middle.high)](int, float y) {
      return (y < low) != (y > high);
    };
    if (Count(outside) > 0) return false;
    for (int i = 0; i < kBlock; i++) {
      if (far_off(i, results_[start_ + i])) CheckOne(i);
    }
    return true;
  }

  const Probe& probe_;
  const Inputs& inputs_;
  const Floats& results_;
  const int start_;
  Worst& worst_;
};

}  // namespace

void Sweep(const Probe& probe, float low, float high, Worst& worst) {
  Inputs inputs = {Floats(kBatch), Floats(kBatch), Floats(kBatch, 1)};
  Floats results(kBatch);
  for (uint64_t batch = 0; batch < (uint64_t{1} << 32) / kBatch; batch++) {
    const auto bits = static_cast<uint32_t>(batch * kBatch);
    const float first = FromBits(bits);
    const float last = FromBits(bits + kBatch - 1);
    if ((first < low && last < low) || (first > high && last > high)) continue;
    for (uint32_t i = 0; i < kBatch; i++) inputs.a[i] = FromBits(bits + i);
    probe.run(inputs, results);
    for (int start = 0; start < kBatch; start += kBlock) {
      Block(probe, inputs, results, start, worst).Check();
    }
  }
}

}  // namespace accuracy
