// A job is one call of whatever a case times, with everything else done beforehand.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <vector>

#include "common/case.h"

namespace bench {

using Job = std::function<void()>;  // empty: the case is not supported

// Runs the jobs in turn. Empty if there are none, or if one is empty.
inline Job in_sequence(std::vector<Job> jobs) {
  if (jobs.empty() || std::ranges::count(jobs, false, &Job::operator bool) > 0) return {};
  if (jobs.size() == 1) return jobs[0];
  return [jobs] {
    for (const Job& job : jobs) job();
  };
}

inline Job in_sequence(const std::vector<Case>& cases,
                       const std::function<Job(const Case&)>& prepare) {
  std::vector<Job> jobs(cases.size());
  std::ranges::transform(cases, jobs.begin(), prepare);
  return in_sequence(jobs);
}

// Calls what `prepare` returns for a case and for its variant by turns, so that no setup repeats
// the one before it.
template <typename Prepare>
Job alternating(const Case& c, Prepare prepare) {
  return [calls = std::array{prepare(c), prepare(variant(c))}, turn = 0]() mutable {
    calls[turn ^= 1]();
  };
}

inline double seconds(const Job& job, int64_t calls = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < calls; i++) job();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Lets the scheduler spread a new pool's threads over the cores.
inline void spread_threads(const Job& job) {
  for (double spent = 0; spent < 0.3;) spent += seconds(job);
}

}  // namespace bench
