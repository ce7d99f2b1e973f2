// Runs an operator and judges all that it did. Besides the results, each check requires that no
// other byte of any operand's memory changed, and that a second run, split into tasks, gives the
// same bits. The operator is kept while the config stays the same, which exercises rebinding.
#ifndef LW_TEST_SUPPORT_CHECKER_H
#define LW_TEST_SUPPORT_CHECKER_H

#include <functional>

#include "support/operators.h"

namespace lwtest {

// Claims to have that many threads, but runs the tasks on the calling one, last first.
lw_context SplitContext(size_t threads);

class Checker {
 public:
  explicit Checker(const lw_context& second_run = SplitContext(7)) : second_run_(second_run) {}

  Fault Unary(lw_activation f, const Tensor& x, const Tensor& y);
  Fault UnaryBackward(lw_activation f, const Tensor& x, const Tensor& y, const Tensor& dy,
                      const Tensor& dx);
  Fault Binary(lw_binary_op op, const Tensor& a, const Tensor& b, const Tensor& y,
               lw_activation f = {});
  Fault BinaryBackward(lw_binary_op op, const Tensor& a, const Tensor& b, const Tensor& dy,
                       const Tensor& da, const Tensor& db, lw_activation f = {});
  Fault Forward(const BatchNorm& norm);
  Fault Backward(const BatchNorm& norm);

  // Against the library's own separate operators, bit for bit.
  Fault Fused(const Chain& chain);

  // Of the last check's create or setup call. A refusal is a fault too.
  lw_status status() const { return status_; }

  struct Operand {
    const char* name;
    const Tensor& tensor;
    std::vector<Estimate> expected = {};  // of an output
  };
  using Operands = std::vector<Operand>;

 private:
  template <class Config>
  void Use(const Config& config, const std::string& key) {
    if (key == key_ && op_) return;
    key_ = key;
    status_ = Create(config, op_);
  }

  template <class Config>
  void Use(const Config& config) {
    Use(config, {reinterpret_cast<const char*>(&config), sizeof config});
  }

  Fault Judge(const std::function<std::string()>& title, const std::function<lw_status()>& setup,
              const Operands& inputs, const Operands& outputs);
  Fault Execute(const std::function<lw_status()>& setup, const Operands& inputs,
                const Operands& outputs);

  lw_context second_run_;
  Operator op_;
  std::string key_;
  lw_status status_ = LW_OK;
};

std::string Name(lw_activation f);
std::string Name(lw_binary_op op);

}  // namespace lwtest

#endif
