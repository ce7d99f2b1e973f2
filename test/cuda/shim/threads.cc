// Each CUDA thread is a fiber that runs until its next barrier. Threads and blocks go forwards in
// some launches and backwards in others, so a missing barrier shows as a wrong result.
#include <ucontext.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "shim/shim.h"
#include "support/guarded_memory.h"

namespace shim {
namespace {

constexpr size_t kStackBytes = 64 << 10;
constexpr int kFinished = 0;

struct Stop {
  int source_line = kFinished;
  bool for_cluster = false;
};

struct Fiber {
  lwtest::Memory stack;
  std::jmp_buf resume;
  Stop stop;
  bool vote;
};

auto& fibers = *new std::deque<Fiber>;  // never destroyed: their stacks outlive the guarded pool
Fiber* running;
std::jmp_buf scheduler;
Kernel current_kernel;
const void* current_arguments;
bool any_voted;
bool backwards;

// Not swapcontext, which makes a system call.
[[gnu::noinline]] void Switch(std::jmp_buf from, std::jmp_buf to) {
  if (_setjmp(from) == 0) _longjmp(to, 1);
}

void FiberMain() {
  for (;;) {
    running->stop = {};
    Switch(running->resume, scheduler);
    current_kernel(current_arguments);
  }
}

[[gnu::noinline]] void AddFiber() {
  running = &fibers.emplace_back();
  running->stack = lwtest::AllocateGuarded(kStackBytes, lwtest::Edge::kStart);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {running->stack.get(), 0, kStackBytes};
  makecontext(&context, FiberMain, 0);
  if (_setjmp(scheduler) == 0) setcontext(&context);
}

unsigned InTurn(unsigned i, unsigned count) { return backwards ? count - 1 - i : i; }

void RequireSame(Stop a, Stop b) {
  if (a.source_line == b.source_line) return;
  std::fprintf(stderr, "Threads of block (%u, %u) stopped at lines %d and %d (0 is the end)\n",
               block_index.x, block_index.y, a.source_line, b.source_line);
  std::abort();
}

// Runs a block up to its end or a cluster barrier.
Stop RunBlock(unsigned first_fiber, unsigned threads) {
  for (;;) {
    bool votes = false;
    for (unsigned i = 0; i < threads; i++) {
      thread_index = {InTurn(i, threads), 0, 0};
      running = &fibers[first_fiber + thread_index.x];
      const Stop& leader = fibers[first_fiber + InTurn(0, threads)].stop;
      Switch(scheduler, running->resume);
      RequireSame(leader, running->stop);
      votes |= running->vote;
    }
    any_voted = votes;
    if (running->stop.source_line == kFinished || running->stop.for_cluster) return running->stop;
  }
}

void RunCluster(const Launch& launch, unsigned x, unsigned first_y,
                const std::vector<lwtest::Memory>& memories) {
  const unsigned threads = launch.config.blockDim.x;
  for (const auto& memory : memories)
    std::memset(memory.get(), 0xFF, launch.config.dynamicSmemBytes);
  Stop first;
  do {
    for (unsigned i = 0; i < launch.cluster; i++) {
      const unsigned rank = InTurn(i, launch.cluster);
      block_index = {x, first_y + rank, 0};
      block_memory = memories[rank].get();
      const Stop stop = RunBlock(rank * threads, threads);
      if (i == 0) first = stop;
      RequireSame(first, stop);
    }
  } while (first.source_line != kFinished);
}

}  // namespace

bool Barrier(int source_line, bool vote, bool for_cluster) {
  running->stop = {source_line, for_cluster};
  running->vote = vote;
  Switch(running->resume, scheduler);
  return any_voted;
}

void RunGrid(const Launch& launch, Kernel kernel, const void* arguments) {
  while (fibers.size() < size_t{launch.cluster} * launch.config.blockDim.x) AddFiber();
  std::vector<lwtest::Memory> memories(launch.cluster);
  for (auto& memory : memories) {
    memory = lwtest::AllocateGuarded(launch.config.dynamicSmemBytes, lwtest::Edge::kEnd);
  }
  current_kernel = kernel;
  current_arguments = arguments;
  static unsigned launch_count;
  backwards = __builtin_parity(++launch_count) != 0;  // in no step with any operator's launches
  const dim3 grid = launch.config.gridDim;
  const unsigned clusters = grid.y / launch.cluster;
  for (unsigned y = 0; y < clusters; y++) {
    for (unsigned x = 0; x < grid.x; x++) {
      RunCluster(launch, InTurn(x, grid.x), InTurn(y, clusters) * launch.cluster, memories);
    }
  }
}

}  // namespace shim
