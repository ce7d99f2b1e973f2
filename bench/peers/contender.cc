// CONTENDER THREADS [quick]: reads cases from standard input, and prints the nanoseconds per call
// of each, or "-".
#include "peers/contender.h"

#include <malloc.h>
#include <sys/resource.h>

#include <exception>
#include <iostream>
#include <string>

#include "common/arena.h"
#include "common/steps.h"

namespace bench {
namespace {

int64_t page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

// One call, repeated while a contender that allocates is still growing its heap.
double first_call_time(const Job& job) {
  for (int attempt = 0;; attempt++) {
    const int64_t faults = page_faults();
    const double time = seconds(job);
    if (page_faults() - faults < 100 || attempt == 10) return time;
  }
}

// The median of several batches of about a millisecond each, after a warm-up.
double careful_time(const Job& job) {
  first_call_time(job);
  int64_t calls = 1;
  double batch = seconds(job);
  while (batch < 1e-3) batch = seconds(job, calls *= 2);
  std::vector<double> batches(batch > 0.02 ? 3 : 9);
  for (double& time : batches) time = seconds(job, calls);
  return median(batches) / static_cast<double>(calls);
}

// The best of the batches that fit in 5 ms. That is at least two calls, unless the first is so long
// that no cache could have sped it up.
double quick_time(const Job& job) {
  double best = first_call_time(job);
  if (best > 0.05) return best;
  int64_t calls = 1;
  for (double spent = 0; spent < 5e-3;) {
    const double batch = seconds(job, calls);
    best = std::min(best, batch / static_cast<double>(calls));
    spent += batch;
    if (batch < 2.5e-4) calls *= 2;
  }
  return best;
}

void time_cases(int threads, double (*time)(const Job&)) {
  Arena arena;
  bool first = true;
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<Job> jobs = ways(arena.bind(parse_case(line)), threads);
    std::erase(jobs, nullptr);
    if (jobs.empty()) {
      std::cout << "-\n";
      continue;
    }
    if (first) spread_threads(jobs.back());
    first = false;
    std::vector<double> trials(jobs.size());
    if (jobs.size() > 1) std::ranges::transform(jobs, trials.begin(), time);
    std::cout << time(jobs[std::ranges::min_element(trials) - trials.begin()]) * 1e9 << '\n';
  }
}

}  // namespace

std::vector<Job> fused_and_separate(const Case& c, const std::function<Job(const Case&)>& prepare) {
  const auto prepare_part = [&](const Case& part) {
    const Job job = prepare(part);
    return job ? job : in_sequence(separate_cases(part), prepare);
  };
  return {prepare(c), in_sequence(separate_cases(c), prepare_part)};
}

}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  if (args.empty()) throw std::invalid_argument("usage: CONTENDER THREADS [quick] < CASES");
  // Keep freed memory mapped: a contender that allocates its result pays no page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  bench::time_cases(std::stoi(args[0]),
                    args.back() == "quick" ? bench::quick_time : bench::careful_time);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
