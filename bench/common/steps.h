// Chains, and how a fused case splits into plain operators.
#pragma once

#include <string>
#include <vector>

#include "common/case.h"

namespace bench {

// `result = op operands activation`. The inputs are named a, b, c and d, the output y and the
// temporary t; a number is a constant. A step that assigns to an input updates it in place.
struct Step {
  std::string result, op;
  std::vector<std::string> operands;
  std::string activation = {};
};

struct Chain {
  size_t inputs;
  std::vector<Step> steps;
  std::vector<std::string> outputs = {"y"};
};

// Throws std::invalid_argument for an unknown name.
const Chain& chain(const std::string& name);

bool is_constant(const std::string& name);

// The tensor that a step's name stands for in a bound case.
const View& named_view(const Case& c, const std::string& name);

// One case per step, on the tensors of a bound case.
std::vector<Case> step_cases(const Case& c, const std::vector<Step>& steps);

// The operators that a runtime would run in place of a fused case. Empty if it is not fused.
std::vector<Case> separate_cases(const Case& c);

}  // namespace bench
