// Checks f32 results against the bounds of docs/numerics.md, and prints the worst errors.
//
//   accuracy [NAME...]                    special values and a seeded sample
//   accuracy --sweep LOW HIGH [NAME...]   every float in that range; -inf inf is all 2^32
//
// NAME is as printed, such as exp, gelu_gradient or pow_da. LANEWISE_ISA chooses the ISA, and
// LANEWISE_TEST_SCALE multiplies the size of the sample.
#include <lanewise.h>

#include <cstdio>
#include <cstdlib>
#include <set>

#include "probe.h"

namespace {

constexpr int kSkipped = 77;

bool HasWantedIsa() {
  std::printf("ISA: %s\n", lw_isa_name());
  const char* wanted = std::getenv("LANEWISE_ISA");
  return wanted == nullptr || std::strcmp(wanted, lw_isa_name()) == 0;
}

size_t SampleSize() {
  const char* scale = std::getenv("LANEWISE_TEST_SCALE");
  return static_cast<size_t>(250000 * (scale == nullptr ? 1 : std::strtod(scale, nullptr)));
}

}  // namespace

int main(int argc, char** argv) {
  if (!HasWantedIsa()) return kSkipped;
  const bool sweep = argc >= 4 && std::strcmp(argv[1], "--sweep") == 0;
  std::set<std::string> names(argv + (sweep ? 4 : 1), argv + argc);
  const bool all = names.empty();
  const accuracy::Inputs sample = accuracy::Sample(SampleSize());
  accuracy::Floats results(sample.a.size());

  bool right = true;
  for (const accuracy::Probe& probe : accuracy::AllProbes()) {
    if ((sweep && probe.binary) || (!all && names.erase(probe.name) == 0)) continue;
    accuracy::Worst worst(probe);
    if (sweep) {
      accuracy::Sweep(probe, std::strtof(argv[2], nullptr), std::strtof(argv[3], nullptr), worst);
    } else {
      probe.run(sample, results);
      for (size_t i = 0; i < results.size(); i++) worst.Check(sample, results, i);
    }
    worst.Print();
    std::fflush(stdout);
    right = right && worst.share() <= 1;
  }
  for (const std::string& name : names) std::printf("Cannot check %s\n", name.c_str());
  return right && names.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}
