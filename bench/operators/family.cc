// The google-benchmark program of one operator family, FAMILY: every case of that kind in the case
// files under CASES, on the calling thread.
#include <benchmark/benchmark.h>

#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "common/arena.h"
#include "common/lanewise_job.h"

namespace {

std::set<std::string> case_lines() {
  std::set<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(CASES)) {
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (!line.empty() && line[0] != '#') lines.insert(line);
    }
  }
  return lines;
}

void run_case(benchmark::State& state, const bench::Case& c) {
  static bench::Arena arena;
  const bench::Job job = bench::lanewise_job(arena.bind(c), {});
  if (!job) {
    state.SkipWithError("refused");
    return;
  }
  for ([[maybe_unused]] auto iteration : state) job();
  if (c.call == bench::Call::kRun) state.SetItemsProcessed(state.iterations() * c.y.count());
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  for (const std::string& line : case_lines()) {
    const bench::Case c = bench::parse_case(line);
    if (c.kind == bench::Kind::FAMILY) benchmark::RegisterBenchmark(line.c_str(), run_case, c);
  }
  benchmark::AddCustomContext("isa", lw_isa_name());
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
