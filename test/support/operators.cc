#include "support/operators.h"

#include <stdexcept>

namespace lwtest {
namespace {

template <class Config>
lw_status CreateWith(lw_status (*create)(const Config*, lw_operator**), const Config& config,
                     Operator& op) {
  lw_operator* created = nullptr;
  const lw_status status = create(&config, &created);
  op.reset(created);
  return status;
}

}  // namespace

lw_unary_config UnaryConfig(lw_activation f, Type x, Type y) {
  const lw_dtype y_dtype = y.dtype == x.dtype ? lw_dtype{} : y.dtype;
  return {f.op, f.alpha, f.beta, x.dtype, y_dtype, x.quantization, y.quantization, Device()};
}

lw_binary_config BinaryConfig(lw_binary_op op, lw_activation f, Type a, Type b, Type y) {
  return {op, a.dtype, f, a.quantization, b.quantization, y.quantization, Device()};
}

lw_batch_norm_config BatchNorm::config() const {
  return {x.type().dtype,
          channels(),
          axis,
          epsilon,
          training,
          biased_running_variance,
          activation,
          Device(),
          x.type().quantization,
          y.type().quantization,
          residual.type().quantization};
}

lw_batch_norm_args BatchNorm::args() const {
  return {x.in(),
          y.out(),
          scale.floats(),
          bias.floats(),
          running_mean.floats(),
          running_var.floats(),
          new_running_mean.floats(),
          new_running_var.floats(),
          batch_weight,
          saved_mean.floats(),
          saved_invstd.floats(),
          residual.in()};
}

lw_batch_norm_backward_args BatchNorm::backward_args() const {
  return {x.in(),
          dy.in(),
          dx.out(),
          dscale.floats(),
          dbias.floats(),
          scale.floats(),
          bias.floats(),
          running_mean.floats(),
          running_var.floats(),
          saved_mean.floats(),
          saved_invstd.floats(),
          residual.in(),
          dresidual.out()};
}

BatchNorm FullBatchNorm(const Tensor& x, int32_t axis, bool training) {
  BatchNorm norm;
  norm.axis = axis;
  norm.training = training;
  norm.x = x;
  const auto like_x = [&] { return Tensor(x.type(), x.shape(), x.strides()); };
  const auto per_channel = [&] { return Tensor(kF32, {norm.channels()}); };
  norm.y = like_x();
  norm.dy = like_x().Fill(101);
  norm.dx = like_x();
  norm.scale = per_channel().Fill(102, 0.5, 2);
  norm.bias = per_channel().Fill(103, -1, 1);
  norm.running_mean = per_channel().Fill(104, -1, 1);
  norm.running_var = per_channel().Fill(105, 0.5, 4);
  norm.dscale = per_channel();
  norm.dbias = per_channel();
  if (training) {
    norm.batch_weight = 0.1F;
    norm.new_running_mean = per_channel();
    norm.new_running_var = per_channel();
    norm.saved_mean = per_channel();
    norm.saved_invstd = per_channel();
  }
  return norm;
}

lw_value Chain::Input(const Tensor& tensor) {
  input_types.push_back({tensor.type().dtype, tensor.type().quantization});
  inputs.push_back(tensor);
  return {LW_FROM_INPUT, static_cast<uint32_t>(inputs.size() - 1), 0};
}

lw_value Chain::Step(lw_activation f, lw_value a) {
  steps.push_back({f.op, {}, a, {}, f.alpha, f.beta});
  return {LW_FROM_STEP, static_cast<uint32_t>(steps.size() - 1), 0};
}

lw_value Chain::Step(lw_binary_op op, lw_value a, lw_value b) {
  steps.push_back({{}, op, a, b, 0, 0});
  return {LW_FROM_STEP, static_cast<uint32_t>(steps.size() - 1), 0};
}

void Chain::Output(lw_value step, const Tensor& tensor) {
  output_types.push_back({step.index, tensor.type().dtype, tensor.type().quantization});
  outputs.push_back(tensor);
}

lw_chain_config Chain::config() const {
  return {input_types.size(),  input_types.data(),  steps.size(), steps.data(),
          output_types.size(), output_types.data(), Device()};
}

lw_status Chain::Setup(lw_operator* op) const {
  std::vector<lw_input> in(inputs.size());
  std::vector<lw_output> out(outputs.size());
  for (size_t i = 0; i < in.size(); i++) in[i] = inputs[i].in();
  for (size_t i = 0; i < out.size(); i++) out[i] = outputs[i].out();
  return lw_setup_chain(op, in.data(), out.data());
}

lw_status Create(const lw_unary_config& config, Operator& op) {
  return CreateWith(lw_create_unary, config, op);
}

lw_status Create(const lw_binary_config& config, Operator& op) {
  return CreateWith(lw_create_binary, config, op);
}

lw_status Create(const lw_batch_norm_config& config, Operator& op) {
  return CreateWith(lw_create_batch_norm, config, op);
}

lw_status Create(const lw_chain_config& config, Operator& op) {
  return CreateWith(lw_create_chain, config, op);
}

void Require(lw_status status) {
  if (status == LW_OK) return;
  throw std::runtime_error(Text(lw_status_name(status), ": ", lw_last_error()));
}

Tensor Unary(lw_activation f, const Tensor& x, Type y) {
  Tensor result(y, x.shape());
  const Operator op = Create(UnaryConfig(f, x.type(), y));
  Require(lw_setup_unary(op.get(), x.in(), result.out()));
  Require(RunAndWait(op.get()));
  return result;
}

Tensor UnaryGradient(lw_activation f, const Tensor& x, const Tensor& dy) {
  Tensor dx = Like(x);
  const Operator op = Create(UnaryConfig(f, x.type(), x.type()));
  Require(lw_setup_unary_backward(op.get(), x.in(), {}, dy.in(), dx.out()));
  Require(RunAndWait(op.get()));
  return dx;
}

Tensor Binary(lw_binary_op op, const Tensor& a, const Tensor& b, lw_activation f) {
  Tensor y(a.type(), Broadcast(a.shape(), b.shape()));
  const Operator binary = Create(BinaryConfig(op, f, a.type(), b.type(), y.type()));
  Require(lw_setup_binary(binary.get(), a.in(), b.in(), y.out()));
  Require(RunAndWait(binary.get()));
  return y;
}

std::pair<Tensor, Tensor> BinaryGradients(lw_binary_op op, const Tensor& a, const Tensor& b,
                                          const Tensor& dy, lw_activation f) {
  const Tensor da = Like(a);
  const Tensor db = Like(b);
  const Operator binary = Create(BinaryConfig(op, f, a.type(), b.type(), dy.type()));
  Require(lw_setup_binary_backward(binary.get(), a.in(), b.in(), dy.in(), da.out(), db.out()));
  Require(RunAndWait(binary.get()));
  return {da, db};
}

void Forward(const BatchNorm& norm) {
  const Operator op = Create(norm.config());
  const lw_batch_norm_args args = norm.args();
  Require(lw_setup_batch_norm(op.get(), &args));
  Require(RunAndWait(op.get()));
}

void Backward(const BatchNorm& norm) {
  const Operator op = Create(norm.config());
  const lw_batch_norm_backward_args args = norm.backward_args();
  Require(lw_setup_batch_norm_backward(op.get(), &args));
  Require(RunAndWait(op.get()));
}

}  // namespace lwtest
