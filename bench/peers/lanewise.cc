// lanewise itself or, built with APART=1, its separate operators in place of each fused case.
#include <pthreadpool.h>

#include "common/lanewise_job.h"
#include "common/steps.h"
#include "peers/contender.h"

std::vector<bench::Job> bench::ways(const Case& c, int threads) {
  static pthreadpool_t pool = threads > 1 ? pthreadpool_create(threads) : nullptr;
  const auto prepare = [](const Case& part) {
    return lanewise_job(part, {pool, {}, LW_THREADING_AUTO, nullptr});
  };
  return {APART != 0 ? in_sequence(separate_cases(c), prepare) : prepare(c)};
}
