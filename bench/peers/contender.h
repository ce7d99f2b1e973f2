// Each contender is its own program, so that no library's spinning workers disturb another's.
// It defines ways() and links with contender.cc, which times them.
#pragma once

#include <functional>
#include <vector>

#include "common/case.h"
#include "common/job.h"

namespace bench {

// The jobs that do a bound case, with all done that a runtime would do ahead of time. The fastest
// one counts, and empty ones are skipped. `threads` is the same in every call.
std::vector<Job> ways(const Case& c, int threads);

// What `prepare` makes of the case as a whole, and of its separate operators.
std::vector<Job> fused_and_separate(const Case& c, const std::function<Job(const Case&)>& prepare);

}  // namespace bench
