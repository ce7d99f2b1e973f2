#include "support/checker.h"

namespace lwtest {
namespace {

// The result of each step, through one operator per step.
std::vector<Tensor> RunSeparately(const Chain& chain) {
  std::vector<Tensor> inputs;
  std::vector<Tensor> results;
  inputs.reserve(chain.inputs.size());
  for (const Tensor& input : chain.inputs) inputs.push_back(Convert(input, kF32));
  const auto operand = [&](lw_value value) {
    if (value.source == LW_FROM_CONSTANT) return Tensor(kF32, {}).Write({value.constant});
    return (value.source == LW_FROM_INPUT ? inputs : results).at(value.index);
  };
  results.reserve(chain.steps.size());
  for (const lw_chain_step& step : chain.steps) {
    results.push_back(step.unary == LW_NO_ACTIVATION
                          ? Binary(step.binary, operand(step.a), operand(step.b))
                          : Unary({step.unary, step.alpha, step.beta}, operand(step.a)));
  }
  return results;
}

std::string OperandName(lw_value value) {
  if (value.source == LW_FROM_CONSTANT) return Text(value.constant);
  return Text(value.source == LW_FROM_INPUT ? "input " : "step ", value.index);
}

std::string Listing(const Chain& chain) {
  std::string text = "the chain";
  for (const Tensor& input : chain.inputs) text += ' ' + input.type().name();
  for (size_t i = 0; i < chain.steps.size(); i++) {
    const lw_chain_step& step = chain.steps[i];
    text += Text("\n  step ", i, ": ", OperandName(step.a), ' ');
    text += step.unary == LW_NO_ACTIVATION ? Name(step.binary) + ' ' + OperandName(step.b)
                                           : Name({step.unary, step.alpha, step.beta});
  }
  for (size_t i = 0; i < chain.outputs.size(); i++) {
    text += Text("\n  step ", chain.output_types[i].step, " to ", chain.outputs[i].type().name());
  }
  return text;
}

}  // namespace

Fault Checker::Fused(const Chain& chain) {
  const std::vector<Tensor> results = RunSeparately(chain);
  Operands inputs;
  Operands outputs;
  std::vector<Bits> expected;
  for (const Tensor& input : chain.inputs) inputs.push_back({"input", input});
  for (size_t i = 0; i < chain.outputs.size(); i++) {
    const Tensor& output = chain.outputs[i];
    const Tensor result =
        DenseCopy(Convert(results.at(chain.output_types[i].step), output.type()), output.shape());
    expected.push_back(result.ReadBits());
    outputs.push_back({"output", output});
    for (const double value : result.Read()) outputs.back().expected.push_back({value});
  }
  std::string listing = Listing(chain);
  Use(chain.config(), listing);
  Fault fault =
      Judge([&] { return listing; }, [&] { return chain.Setup(op_.get()); }, inputs, outputs);
  for (size_t i = 0; i < expected.size() && fault.empty(); i++) {
    if (chain.outputs[i].ReadBits() != expected[i])
      fault = "a zero has the wrong sign in " + listing;
  }
  return fault;
}

}  // namespace lwtest
