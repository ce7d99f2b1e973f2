// Random calls of each operator family, shared by the property tests and the fuzzer.
#ifndef LW_TEST_SUPPORT_CASES_H
#define LW_TEST_SUPPORT_CASES_H

#include "support/checker.h"
#include "support/scene.h"

namespace lwtest {

Fault UnaryCase(Checker& check, Scene& scene, lw_activation f);
Fault UnaryBackwardCase(Checker& check, Scene& scene, lw_activation f);
Fault BinaryCase(Checker& check, Scene& scene, lw_binary_op op);
Fault BinaryBackwardCase(Checker& check, Scene& scene, lw_binary_op op);
Fault BatchNormCase(Checker& check, Scene& scene, bool training);
Fault BatchNormBackwardCase(Checker& check, Scene& scene, bool training);
Fault ConversionCase(Checker& check, Scene& scene);
Fault IntegerCase(Checker& check, Scene& scene);
Fault ChainCase(Checker& check, Scene& scene);

// One of the above.
Fault AnyCase(Checker& check, Scene& scene);

// As many inputs, steps and outputs as a chain may have, with half of the steps live at once. The
// inputs have the shape and strides of `like`.
Chain LargestChain(const Tensor& like);

// Where inputs start for a function to have a finite value and derivative.
double LowestSmoothInput(lw_unary_op op);
double LowestSmoothInput(lw_binary_op op);

}  // namespace lwtest

#endif
