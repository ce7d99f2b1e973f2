// lw_initialize works once per process, so each iteration times it in a new child.
#include <benchmark/benchmark.h>
#include <lanewise.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/job.h"

namespace {

void initialize(benchmark::State& state) {
  auto* elapsed = static_cast<double*>(
      mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for ([[maybe_unused]] auto iteration : state) {
    const pid_t child = fork();
    if (child == 0) {
      lw_status status = LW_OK;
      *elapsed = bench::seconds([&] { status = lw_initialize(nullptr); });
      _exit(status);
    }
    int status = 0;
    if (waitpid(child, &status, 0) < 0 || status != 0) {
      state.SkipWithError("lw_initialize failed in the child");
      break;
    }
    state.SetIterationTime(*elapsed);
  }
  munmap(elapsed, sizeof(double));
}

BENCHMARK(initialize)->UseManualTime()->Iterations(100)->Unit(benchmark::kMicrosecond);

}  // namespace

BENCHMARK_MAIN();
