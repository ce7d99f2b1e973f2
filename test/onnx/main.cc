// onnx_test NODE_TESTS PAGE: runs ONNX's node tests, and prints the tables of the conformance page.
// Fails if a result is wrong, or if PAGE says anything else, so no test can drop out unnoticed.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include "lowering.h"

namespace conformance {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

struct Route {
  std::string name;
  Lowerings lowerings;
  int passed = 0;
};

// Tests whose expected output is at fault.
const std::map<std::string, std::string> kFaultyData = {
    {"adam_multiple", "the expected output uses an epsilon that the node lacks"},
    {"cast_FLOAT_to_BFLOAT16", "the expected output is truncated, not rounded"},
    {"castlike_FLOAT_to_BFLOAT16", "the expected output is truncated, not rounded"},
    {"castlike_FLOAT_to_BFLOAT16_expanded", "the expected output is truncated, not rounded"}};

// The tolerance of ONNX's own test runner.
bool IsClose(double actual, double expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= 1e-7 + 1e-3 * std::abs(expected);
}

void Compare(const Tensor& actual, const Tensor& expected) {
  if (actual.type != expected.type || actual.shape != expected.shape) {
    throw std::runtime_error("wrong type or shape");
  }
  for (int64_t i = 0; i < expected.count(); i++) {
    if (IsClose(actual[i], expected[i])) continue;
    throw std::runtime_error("element " + std::to_string(i) + " is " + std::to_string(actual[i]) +
                             ", not " + std::to_string(expected[i]));
  }
}

std::string Join(const Names& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

class Suite {
 public:
  // Returns false if the test gives a wrong result.
  bool Run(const fs::path& test) {
    const std::string name = test.filename().string().substr(std::strlen("test_"));
    try {
      if (kFaultyData.contains(name)) throw Excluded(kFaultyData.at(name));
      RunModel(test, ReadModel(test));
    } catch (const Excluded& reason) {
      excluded_[reason.what()].insert(name);
    } catch (const lanewise::Error& error) {
      if (error.status() != LW_ERROR_UNSUPPORTED)
        throw std::runtime_error(name + ": " + error.what());
      excluded_[std::string("refused with \"") + error.what() + '"'].insert(name);
    } catch (const std::exception& error) {
      std::cerr << name << ": " << error.what() << '\n';
      return false;
    }
    return true;
  }

  std::vector<std::string> Tables() const {
    std::ostringstream passed, excluded;
    passed << "| Run as | Passed | ONNX operators |\n| --- | --- | --- |\n";
    for (const Route& route : routes_) {
      Names operators;
      for (const auto& entry : route.lowerings) operators.insert(entry.first);
      passed << "| " << route.name << " | " << route.passed << " | " << Join(operators) << " |\n";
    }
    excluded << "| Reason | Excluded | Tests |\n| --- | --- | --- |\n";
    for (const auto& [reason, tests] : excluded_) {
      excluded << "| " << reason << " | " << tests.size() << " | " << Join(tests) << " |\n";
    }
    excluded << "| no such operator | " << foreign_tests_ << " | those that use "
             << Join(foreign_operators_) << " |\n";
    return {passed.str(), excluded.str()};
  }

 private:
  Route* RouteOf(const Node& node) {
    const auto route =
        std::ranges::find_if(routes_, [&](Route& r) { return r.lowerings.contains(node.op); });
    return route != routes_.end() ? &*route : nullptr;
  }

  void RunModel(const fs::path& test, const Model& model) {
    for (const Node& node : model.nodes) {
      if (RouteOf(node) != nullptr) continue;
      foreign_operators_.insert(node.op);
      foreign_tests_++;
      return;
    }
    Tensors values = ReadTensors(test, "input", model.inputs);
    const Tensors expected = ReadTensors(test, "output", model.outputs);
    for (const Node& node : model.nodes)
      RouteOf(node)->lowerings.at(node.op)({node, values, expected});
    for (const auto& [name, tensor] : expected) Compare(values.at(name), tensor);
    RouteOf(model.nodes.back())->passed++;
  }

  std::vector<Route> routes_ = {{"a unary or binary operator", SingleOperators()},
                                {"a chain", Chains()},
                                {"batch norm", Normalizations()},
                                {"the gradient of a broadcast add", Sums()},
                                {"`LW_IDENTITY` between views", Copies()}};
  std::map<std::string, Names> excluded_;
  Names foreign_operators_;
  int foreign_tests_ = 0;
};

bool RunAll(const fs::path& tests, const fs::path& page) {
  Suite suite;
  bool passes = true;
  for (const auto& test : fs::directory_iterator(tests)) passes &= suite.Run(test);
  std::ostringstream text;
  text << std::ifstream(page).rdbuf();
  for (const std::string& table : suite.Tables()) {
    std::cout << table << '\n';
    if (text.str().find(table) != std::string::npos) continue;
    std::cerr << page << " lacks that table\n";
    passes = false;
  }
  return passes;
}

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: onnx_test NODE_TESTS PAGE");
  constexpr int kSkipped = 77;
  const char* wanted = std::getenv("LANEWISE_ISA");
  if (wanted != nullptr && std::strcmp(wanted, lw_isa_name()) != 0) return kSkipped;
  return conformance::RunAll(argv[1], argv[2]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
