#include "support/suite.h"

#include <cstdlib>

namespace lwtest {

using testing::AssertionFailure;
using testing::AssertionSuccess;

double Scale() {
  static const char* const text = std::getenv("LANEWISE_TEST_SCALE");
  return text != nullptr ? std::strtod(text, nullptr) : 1;
}

int Scaled(int count) { return static_cast<int>(std::ceil(count * Scale())); }

namespace {

uint32_t TestSeed() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  uint32_t seed = 0;
  for (const char letter : Text(test.test_suite_name(), test.name())) seed = seed * 31 + letter;
  return seed;
}

}  // namespace

bool Sampled() {
  static const testing::TestInfo* test = nullptr;
  static Random random(0);
  const testing::TestInfo* current = testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(test, current) == current) return random.Uniform(0, 1) <= Scale();
  random = Random(TestSeed());
  return true;
}

AssertionResult Right(const Fault& fault) {
  return fault.empty() ? AssertionSuccess() : AssertionFailure() << fault;
}

AssertionResult Refused(lw_status status, lw_status expected, Words words) {
  const std::string message = status == LW_OK ? "" : lw_last_error();
  const Fault got = Text(lw_status_name(status), " \"", message, '"');
  if (status != expected || message.empty())
    return Right(got + ", not " + lw_status_name(expected));
  for (const char* word : words) {
    if (message.find(word) == std::string::npos) return Right(got + " does not say " + word);
  }
  return AssertionSuccess();
}

AssertionResult Holds(const Tensor& tensor, const Values& values) {
  if (tensor.count() == values.size() &&
      tensor.ReadBits() == Vector(values, tensor.type()).ReadBits()) {
    return AssertionSuccess();
  }
  return AssertionFailure() << "it holds " << testing::PrintToString(tensor.Read()) << ", not "
                            << testing::PrintToString(values);
}

AssertionResult HoldsAbout(const Tensor& tensor, const Values& values, double tolerance) {
  const Values got = tensor.Read();
  if (got.size() != values.size()) return Right(Text("it has ", got.size(), " elements"));
  for (size_t i = 0; i < got.size(); i++) {
    if (reference::Error(values[i], got[i]) > tolerance) {
      return Right(Text("element ", i, " is ", got[i], ", not ", values[i]));
    }
  }
  return AssertionSuccess();
}

AssertionResult RightInRandomScenes(int count, const Case& check_case, const lw_context& context) {
  Checker check(context);
  for (int i = 0; i < Scaled(count); i++) {
    const uint32_t seed = TestSeed() + 2 * i;
    for (const uint32_t placement : {seed, seed + 1}) {
      Scene scene(Random(seed), ~placement);
      const Fault fault = check_case(check, scene);
      if (!fault.empty()) return AssertionFailure() << "scene " << i << ": " << fault;
    }
  }
  return AssertionSuccess();
}

Values WithoutFlushed(Values values) {
  for (double& value : values) {
    if (std::abs(value) < 0x1p-126 && FlushesSubnormals()) value = 0;
  }
  return values;
}

Values SpecialValues() {
  Values values = {kNan};
  for (const double size : {0.0,           0x1p-149,     0x1p-130,
                            0x1p-126,      1e-20,        1e-4,
                            0x1.fffffep-2, 0.5,          0.75,
                            1.0,           1.5,          2.0,
                            2.5,           3.0,          5.5,
                            8.0,           18.0,         87.0,
                            88.7,          90.0,         104.0,
                            1e4,           0x1p23 - 0.5, 0x1p23 + 1,
                            0x1p31,        1e20,         0x1.fffffep127,
                            kInfinity}) {
    values.insert(values.end(), {size, -size});
  }
  return WithoutFlushed(values);
}

Tensor EveryValue(Type type) {
  Values values;
  for (uint32_t bits = 0; bits < 1U << (8 * type.size()); bits++) {
    if (type.quantized() || Sampled()) values.push_back(type.Decode(bits));
  }
  return Vector(WithoutFlushed(values), type);
}

Shape Masked(Shape full, int mask) {
  for (size_t i = 0; i < full.size(); i++) full[i] = (mask >> i) % 2 == 1 ? full[i] : 1;
  return full;
}

std::vector<Type> OfferedTypes() {
  std::vector<Type> types;
  for (const Type& type : kRealTypes) {
    if (Offers(type.dtype)) types.push_back(type);
  }
  return types;
}

}  // namespace lwtest
