// One bound operator of each family and direction, for tests of what they must all do.
#ifndef LW_TEST_SUPPORT_WORKLOADS_H
#define LW_TEST_SUPPORT_WORKLOADS_H

#include <functional>

#include "support/operators.h"

namespace lwtest {

struct Workload {
  std::string name;
  std::function<lw_status(Operator&)> create;
  std::function<lw_status(lw_operator*)> setup;
  Tensor result;

  Operator Bind() const;
};

// They read x, of rank two or more, and leave it as it is. Its second dimension is the channel.
std::vector<Workload> Workloads(const Tensor& x);

}  // namespace lwtest

#endif
