// Times LW_THREADING_AUTO beside NEVER and ALWAYS, and says how often it matched the faster one.
#include <pthreadpool.h>
#include <sched.h>

#include <cmath>
#include <cstdio>
#include <iostream>
#include <map>
#include <memory>
#include <regex>
#include <stdexcept>

#include "common/arena.h"
#include "common/lanewise_job.h"
#include "threading/condvar_executor.h"

namespace bench {
namespace {

constexpr const char* kUsage =
    "usage: bench_threading elementwise|flat|broadcast|batch_norm "
    "spinning|sleeping|condvar|oversubscribed [REGEX [ROUNDS]]";
constexpr int kLearningRuns = 64;
constexpr double kBatchSeconds = 1e-3;

// Each pattern with its N replaced by the size.
void add_cases(std::vector<std::string>& lines, const std::vector<std::string>& patterns,
               const std::vector<std::string>& sizes) {
  for (const std::string& pattern : patterns) {
    for (const std::string& size : sizes) {
      lines.push_back(std::regex_replace(pattern, std::regex("N"), size));
    }
  }
}

std::vector<std::string> case_lines(const std::string& suite) {
  std::vector<std::string> lines;
  if (suite == "elementwise") {
    for (const std::string pass : {" ", "_backward "}) {
      add_cases(lines,
                {"unary" + pass + "relu f32 N", "unary" + pass + "sigmoid f32 N",
                 "unary" + pass + "sqrt f32 N", "binary" + pass + "add f32 N N",
                 "binary" + pass + "mul f32 N N", "binary" + pass + "div f32 N N"},
                {"1x1x28x28", "1x3x28x28", "50x1x18x32", "25x3x64x64", "10x3x128x128",
                 "20x3x128x128", "30x3x128x128", "30x3x256x128"});
    }
    return lines;
  }
  // N counts blocks of 384 elements, so each sweep goes from 768 elements to 1.6 million.
  const std::map<std::string, std::vector<std::string>> sweeps = {
      {"flat", {"unary sigmoid f32 Nx384", "binary add f32 Nx384 Nx384"}},
      {"broadcast", {"binary sub f32 Nx128x3 3", "binary div f32 Nx6x64 Nx6x1"}},
      {"batch_norm", {"batch_norm eval f32 Nx12x32 last", "batch_norm train f32 Nx6x64 first"}}};
  if (!sweeps.contains(suite)) throw std::invalid_argument(kUsage);
  std::vector<std::string> sizes;
  for (int half_octave = 2; half_octave <= 24; half_octave++) {
    sizes.push_back(std::to_string(std::lround(std::exp2(half_octave / 2.0))));
  }
  add_cases(lines, sweeps.at(suite), sizes);
  return lines;
}

// The threads that lanewise is handed, and the state that each run finds them in.
class Scenario {
 public:
  explicit Scenario(const std::string& name)
      : sleeping_(name == "sleeping"), oversubscribed_(name == "oversubscribed") {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const size_t cores = CPU_COUNT(&allowed);
    if (name == "condvar") {
      condvar_ = std::make_unique<CondvarExecutor>(cores);
    } else if (name == "spinning" || sleeping_ || oversubscribed_) {
      pool_.reset(pthreadpool_create(oversubscribed_ ? 4 * cores : cores));
    } else {
      throw std::invalid_argument(kUsage);
    }
  }

  [[nodiscard]] lw_context context(lw_threading mode) const {
    return {pool_.get(), condvar_ ? condvar_->executor() : lw_executor{}, mode, nullptr};
  }

  // A fork among too many spinning threads takes whole time slices, and needs few samples.
  [[nodiscard]] int default_rounds() const { return oversubscribed_ ? 12 : 36; }

  // Seconds per run, over about a millisecond. `calls` carries the batch size between rounds.
  double sample(const Job& job, int64_t& calls) const {
    if (sleeping_) send_workers_to_sleep();
    job();  // moves the tensors to the caches of this mode's threads
    if (sleeping_) {
      send_workers_to_sleep();
      return seconds(job);
    }
    const double time = seconds(job, calls) / static_cast<double>(calls);
    calls = std::lround(std::ceil(kBatchSeconds / time));
    return time;
  }

  void learn(const Job& job) const {
    for (int i = 0; i < kLearningRuns; i++) {
      if (sleeping_) send_workers_to_sleep();
      job();
    }
  }

  // Workers that one mode leaves spinning would take the cores from the next.
  void change_mode() const {
    if (oversubscribed_) send_workers_to_sleep();
  }

 private:
  // The flag ends the spin that they would otherwise keep up for many milliseconds. The wait
  // outlasts a hypervisor's polling of an idle core, and keeps this one busy as a runtime would.
  void send_workers_to_sleep() const {
    pthreadpool_parallelize_1d(
        pool_.get(), [](void*, size_t) {}, nullptr, 2, PTHREADPOOL_FLAG_YIELD_WORKERS);
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(400);
    while (std::chrono::steady_clock::now() < end) std::this_thread::yield();
  }

  bool sleeping_, oversubscribed_;
  std::unique_ptr<pthreadpool, decltype(&pthreadpool_destroy)> pool_{nullptr, pthreadpool_destroy};
  std::unique_ptr<CondvarExecutor> condvar_;
};

// The median seconds per run, indexed by lw_threading. Each mode has its own operator, and the
// modes take turns in every order, so that drift and what each leaves behind fall on all alike.
std::array<double, 3> time_modes(const Case& c, const Scenario& scenario, int rounds) {
  std::array<Job, 3> jobs;
  for (const lw_threading mode : {LW_THREADING_AUTO, LW_THREADING_NEVER, LW_THREADING_ALWAYS}) {
    jobs[mode] = lanewise_job(c, scenario.context(mode));
    if (!jobs[mode]) throw std::runtime_error("a case was refused");
  }
  scenario.change_mode();
  scenario.learn(jobs[LW_THREADING_AUTO]);
  std::array<int64_t, 3> calls = {1, 1, 1};
  std::array<std::vector<double>, 3> samples;
  std::array order = {0, 1, 2};
  for (int round = 0; round <= rounds; round++) {  // round 0 only sizes the batches
    std::ranges::next_permutation(order);
    for (const int mode : order) {
      scenario.change_mode();
      const double time = scenario.sample(jobs[mode], calls[mode]);
      if (round > 0) samples[mode].push_back(time);
    }
  }
  return {median(samples[0]), median(samples[1]), median(samples[2])};
}

void report(const std::vector<std::string>& args) {
  if (args.size() < 2) throw std::invalid_argument(kUsage);
  std::vector<std::string> lines = case_lines(args[0]);
  const Scenario scenario(args[1]);
  const std::regex filter(args.size() > 2 ? args[2] : "");
  const int rounds = args.size() > 3 ? std::stoi(args[3]) : scenario.default_rounds();
  std::erase_if(lines, [&](const std::string& line) { return !std::regex_search(line, filter); });
  if (lines.empty() || rounds < 1) throw std::invalid_argument("no case matches, or no rounds");

  Arena arena;
  spread_threads(lanewise_job(arena.bind(parse_case("unary exp f32 262144")),
                              scenario.context(LW_THREADING_ALWAYS)));
  std::printf("%-52s %10s %10s %10s  resembles  auto/best\n", "case, microseconds", "auto", "never",
              "always");
  int successes = 0;
  double worst = 0;
  for (const std::string& line : lines) {
    const auto [automatic, never, always] =
        time_modes(arena.bind(parse_case(line)), scenario, rounds);
    const double ratio = automatic / std::min(never, always);
    const bool like_never =
        std::abs(std::log(automatic / never)) <= std::abs(std::log(automatic / always));
    std::printf("%-52s %10.3f %10.3f %10.3f  %-9s %10.2f%s\n", line.c_str(), automatic * 1e6,
                never * 1e6, always * 1e6, like_never ? "never" : "always", ratio,
                ratio > 1.1 ? "  miss" : "");
    successes += ratio > 1.1 ? 0 : 1;
    worst = std::max(worst, ratio);
  }
  std::printf("%s, %s: within 10%% of the faster mode in %d of %zu, worst %.2f\n", args[0].c_str(),
              args[1].c_str(), successes, lines.size(), worst);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::report({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
