#include <cfloat>
#include <cmath>

#include "probe.h"
#include "support/random.h"
#include "support/reference.h"

namespace accuracy {
namespace {

// The ends of the format, kinks, and where exp overflows.
constexpr float kSpecialMagnitudes[] = {
    0,         FLT_TRUE_MIN, FLT_MIN,        0.5F,        1,       2,       2.5F,     3,
    88.72283F, 88.72284F,    0x1p23F - 0.5F, 0x1p24F - 1, 0x1p24F, FLT_MAX, INFINITY, NAN};

double AnyOperand(lwtest::Random& random) {
  switch (random.Below(8)) {
    case 0: return FromBits(random.Bits());
    case 1: return random.Uniform(-100, 100);
    case 2: return random.Uniform(-15, 15);
    case 3: return std::round(std::exp2(random.Uniform(0, 20))) * reference::kPi / 2;
    case 4: return std::exp2(random.Uniform(-26, 1)) * random.Pick({-1, 1});
    case 5: return random.Uniform(0.5, 2);
    default: return random.Uniform(-4, 4);
  }
}

// Half of these spread a^b over the whole range of f32, which is pow's hardest case.
double SecondOperand(lwtest::Random& random, double a) {
  const double b =
      random.OneIn(2) ? AnyOperand(random) : random.Uniform(-90, 90) / std::log(std::abs(a));
  return random.OneIn(8) ? std::round(b) : b;
}

}  // namespace

Inputs Sample(size_t count) {
  lwtest::Random random(1);
  Inputs inputs;
  const auto add = [&](double a, double b) {
    inputs.a.push_back(static_cast<float>(a));
    inputs.b.push_back(static_cast<float>(b));
    inputs.dy.push_back(static_cast<float>(random.Uniform(0.25, 4) * random.Pick({-1, 1})));
  };
  for (const float a : kSpecialMagnitudes) {
    for (const float b : kSpecialMagnitudes) {
      for (const int signs : {0, 1, 2, 3}) add(signs & 1 ? -a : a, signs & 2 ? -b : b);
    }
  }
  for (size_t i = 0; i < count; i++) {
    const double a = AnyOperand(random);
    add(a, SecondOperand(random, a));
  }
  return inputs;
}

}  // namespace accuracy
