// What every suite includes.
#ifndef LW_TEST_SUPPORT_SUITE_H
#define LW_TEST_SUPPORT_SUITE_H

#include <gtest/gtest.h>

#include "support/cases.h"
#include "support/platform.h"

namespace lwtest {

using reference::BinaryFunction;
using reference::kBinaryFunctions;
using reference::kInfinity;
using reference::kNan;
using reference::kUnaryFunctions;
using reference::UnaryFunction;
using testing::AssertionResult;

// LANEWISE_TEST_SCALE shrinks the suites for emulators, or grows them. It is 1 by default.
double Scale();
int Scaled(int count);

// For exhaustive loops: always true at full scale, and for a scattered share of calls below it.
bool Sampled();

// Passes when a check found no fault.
AssertionResult Right(const Fault& fault);

using Words = std::initializer_list<const char*>;

// Passes when `status` is the expected one and the error message holds each of the words.
AssertionResult Refused(lw_status status, lw_status expected, Words words = {});

// Passes when the tensor holds exactly these values, signs of zeros included.
AssertionResult Holds(const Tensor& tensor, const Values& values);
AssertionResult HoldsAbout(const Tensor& tensor, const Values& values, double tolerance);

// Checks Scaled(count) scenes, seeded by the test's name. Each is checked twice by one operator, at
// other addresses.
using Case = std::function<Fault(Checker&, Scene&)>;
AssertionResult RightInRandomScenes(int count, const Case& check_case,
                                    const lw_context& context = SplitContext(7));

// Zeros, infinities, NaN, subnormals, kinks, ties and the edges of each function's range.
Values SpecialValues();
Values WithoutFlushed(Values values);

// Every value of an 8- or 16-bit type.
Tensor EveryValue(Type type);

// `full` with a size of one wherever the mask has no bit.
Shape Masked(Shape full, int mask);

// The float and quantized types that the device computes on.
std::vector<Type> OfferedTypes();

// The function with the parameters that kUnaryFunctions gives it.
inline lw_activation Function(lw_unary_op op) { return kUnaryFunctions[op - LW_IDENTITY].f; }

inline constexpr auto kByName = [](const auto& test) { return std::string(test.param.name); };

}  // namespace lwtest

namespace reference {

inline void PrintTo(const UnaryFunction& function, std::ostream* out) { *out << function.name; }
inline void PrintTo(const BinaryFunction& function, std::ostream* out) { *out << function.name; }

}  // namespace reference

#endif
