// Turns a case into calls of lanewise's public API.
#pragma once

#include <lanewise.h>

#include "common/case.h"
#include "common/job.h"

namespace bench {

// The job of a bound case, on operators of its own. If lanewise refuses the case, this prints the
// reason and returns an empty job. An unknown function throws std::invalid_argument.
Job lanewise_job(const Case& c, const lw_context& context);

}  // namespace bench
