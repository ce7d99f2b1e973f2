#include "support/checker.h"

#include <cstring>
#include <map>
#include <stdexcept>

namespace lwtest {
namespace {

// A copy of the memory behind some operands.
class Snapshot {
 public:
  void Take(const Checker::Operands& operands) {
    for (const Checker::Operand& operand : operands) {
      unsigned char* memory = operand.tensor.memory();
      if (memory != nullptr) copies_[memory].assign(memory, memory + operand.tensor.memory_size());
    }
  }

  // Copies the tensor's own elements again, and nothing between them.
  void Update(const Tensor& tensor) {
    if (!tensor) return;
    unsigned char* copy = copies_.at(tensor.memory()).data();
    const size_t size = tensor.type().size();
    for (const unsigned char* element : tensor.Addresses(tensor.shape())) {
      for (size_t i = 0; i < size; i++) copy[element - tensor.memory() + i] = element[i];
    }
  }

  void Restore() const {
    for (const auto& [memory, copy] : copies_) std::copy(copy.begin(), copy.end(), memory);
  }

  bool Unchanged() const {
    return std::all_of(copies_.begin(), copies_.end(), [](const auto& entry) {
      return std::equal(entry.second.begin(), entry.second.end(), entry.first);
    });
  }

 private:
  std::map<unsigned char*, std::vector<unsigned char>> copies_;
};

Fault Compare(const Checker::Operand& output) {
  if (!output.tensor) return kRight;
  const Values got = output.tensor.Read();
  for (size_t i = 0; i < got.size(); i++) {
    const Estimate expected = output.expected.at(i);
    if (output.tensor.type().Accepts(expected, got[i])) continue;
    return Text(output.name, '[', i, "] is ", got[i], ", not ", expected.value, " +- ",
                expected.error);
  }
  return kRight;
}

std::vector<Bits> ReadBits(const Checker::Operands& operands) {
  std::vector<Bits> bits;
  for (const Checker::Operand& operand : operands) {
    if (operand.tensor) bits.push_back(operand.tensor.ReadBits());
  }
  return bits;
}

Fault Failure(lw_status status) { return Text(lw_status_name(status), ": ", lw_last_error()); }

void RunInReverse(void* /*user*/, void (*task)(void*, size_t), void* argument, size_t count) {
  for (size_t i = count; i > 0; i--) task(argument, i - 1);
}

}  // namespace

lw_context SplitContext(size_t threads) {
  return {nullptr, {RunInReverse, nullptr, threads}, LW_THREADING_ALWAYS, nullptr};
}

Fault Checker::Execute(const std::function<lw_status()>& setup, const Operands& inputs,
                       const Operands& outputs) {
  if (!op_) return Failure(status_);
  Snapshot before;
  before.Take(inputs);
  before.Take(outputs);
  status_ = setup();
  if (status_ != LW_OK) {
    Fault refusal = Failure(status_);
    if (RunAndWait(op_.get()) == LW_ERROR_STATE && before.Unchanged()) return refusal;
    throw std::logic_error("wrote or stayed bound after " + refusal);
  }
  if (!before.Unchanged()) return "setup wrote to a tensor";

  if (const lw_status status = RunAndWait(op_.get())) return Failure(status);
  Snapshot after = before;
  for (const Operand& output : outputs) {
    if (Fault fault = Compare(output); !fault.empty()) return fault;
    after.Update(output.tensor);
  }
  if (!after.Unchanged()) return "wrote outside the outputs' elements";

  before.Restore();
  if (const lw_status status = RunAndWait(op_.get(), &second_run_)) return Failure(status);
  if (after.Unchanged()) return kRight;
  const std::vector<Bits> threaded = ReadBits(outputs);  // to which one NaN is like another
  after.Restore();
  return threaded == ReadBits(outputs) ? kRight : "the run on threads gave other bits";
}

Fault Checker::Judge(const std::function<std::string()>& title,
                     const std::function<lw_status()>& setup, const Operands& inputs,
                     const Operands& outputs) {
  Fault fault = Execute(setup, inputs, outputs);
  if (fault.empty()) return fault;
  fault += Text("\nin ", title(), " on ", lw_isa_name());
  for (const Operands* operands : {&inputs, &outputs}) {
    for (const Operand& operand : *operands) {
      if (operand.tensor) fault += Text("\n  ", operand.name, ": ", operand.tensor.Describe());
    }
  }
  return fault;
}

std::string Name(lw_activation f) {
  if (f.op == LW_NO_ACTIVATION) return "no activation";
  const char* name = reference::kUnaryFunctions[f.op - LW_IDENTITY].name;
  return f.alpha == 0 && f.beta == 0 ? name : Text(name, '(', f.alpha, ", ", f.beta, ')');
}

std::string Name(lw_binary_op op) { return reference::kBinaryFunctions[op - LW_ADD].name; }

}  // namespace lwtest
