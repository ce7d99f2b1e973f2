// The public API in terms of the tests' tensors.
#ifndef LW_TEST_SUPPORT_OPERATORS_H
#define LW_TEST_SUPPORT_OPERATORS_H

#include "support/tensor.h"

namespace lwtest {

struct Destroy {
  void operator()(lw_operator* op) const { lw_destroy(op); }
};
using Operator = std::unique_ptr<lw_operator, Destroy>;

lw_unary_config UnaryConfig(lw_activation f, Type x = kF32, Type y = kF32);
lw_binary_config BinaryConfig(lw_binary_op op, lw_activation f = {}, Type a = kF32, Type b = kF32,
                              Type y = kF32);

// One batch norm, forward or backward. Tensors that are left out are not given.
struct BatchNorm {
  int32_t axis = 1;
  bool training = false;
  bool biased_running_variance = false;
  float epsilon = 1e-5F;
  float batch_weight = 0;
  lw_activation activation = {};
  Tensor x, residual, scale, bias, running_mean, running_var;
  Tensor y, new_running_mean, new_running_var, saved_mean, saved_invstd;
  Tensor dy, dx, dresidual, dscale, dbias;

  size_t channel_dimension() const { return axis < 0 ? axis + x.shape().size() : axis; }
  int64_t channels() const { return x.shape()[channel_dimension()]; }
  lw_batch_norm_config config() const;
  lw_batch_norm_args args() const;
  lw_batch_norm_backward_args backward_args() const;
};

// A batch norm on x with every optional tensor, in both directions, but no residual.
BatchNorm FullBatchNorm(const Tensor& x, int32_t axis, bool training);

struct Chain {
  std::vector<lw_chain_input> input_types;
  std::vector<lw_chain_step> steps;
  std::vector<lw_chain_output> output_types;
  std::vector<Tensor> inputs, outputs;

  lw_value Input(const Tensor& tensor);
  lw_value Step(lw_activation f, lw_value a);
  lw_value Step(lw_binary_op op, lw_value a, lw_value b);
  void Output(lw_value step, const Tensor& tensor);

  lw_chain_config config() const;
  lw_status Setup(lw_operator* op) const;
};

inline lw_value Constant(float value) { return {LW_FROM_CONSTANT, 0, value}; }

lw_status Create(const lw_unary_config& config, Operator& op);
lw_status Create(const lw_binary_config& config, Operator& op);
lw_status Create(const lw_batch_norm_config& config, Operator& op);
lw_status Create(const lw_chain_config& config, Operator& op);

// The rest of this file is for calls that must succeed, and throws if one does not.
void Require(lw_status status);

template <class Config>
Operator Create(const Config& config) {
  Operator op;
  Require(Create(config, op));
  return op;
}

Tensor Unary(lw_activation f, const Tensor& x, Type y);
inline Tensor Unary(lw_activation f, const Tensor& x) { return Unary(f, x, x.type()); }
inline Tensor Convert(const Tensor& x, Type y) { return Unary({LW_IDENTITY, 0, 0}, x, y); }
Tensor UnaryGradient(lw_activation f, const Tensor& x, const Tensor& dy);
Tensor Binary(lw_binary_op op, const Tensor& a, const Tensor& b, lw_activation f = {});
std::pair<Tensor, Tensor> BinaryGradients(lw_binary_op op, const Tensor& a, const Tensor& b,
                                          const Tensor& dy, lw_activation f = {});
void Forward(const BatchNorm& norm);
void Backward(const BatchNorm& norm);

}  // namespace lwtest

#endif
