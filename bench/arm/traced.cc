// Runs the case on its command line once between two calls of trace_mark, for model.py to follow.
#include <exception>
#include <iostream>

#include "common/arena.h"
#include "common/lanewise_job.h"

extern "C" void trace_mark() {}

int main(int argc, char** argv) try {
  void (*const volatile mark)() = trace_mark;
  bench::Arena arena;
  const bench::Case c = arena.bind(bench::parse_case(argc == 2 ? argv[1] : ""));
  const bench::Job job = bench::lanewise_job(c, {});
  if (!job) return 1;
  mark();
  job();
  mark();
  std::cout << c.y.count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
