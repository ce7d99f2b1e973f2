// PyTorch's CPU kernels through ATen: no Python, no autograd, out= variants where they exist.
// Gradients are the formulas that autograd runs. Every call is a one-shot.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <map>
#include <numbers>

#include "peers/contender.h"

namespace bench {
namespace {

using at::Tensor;

const std::map<lw_dtype, at::ScalarType> kTypes = {{LW_F32, at::kFloat},
                                                   {LW_F16, at::kHalf},
                                                   {LW_BF16, at::kBFloat16},
                                                   {LW_I32, at::kInt},
                                                   {LW_QU8, at::kByte}};

Tensor tensor(const View& view) {
  if (view.data == nullptr) return {};
  return at::from_blob(view.data, view.shape, view.explicit_strides(), kTypes.at(view.dtype));
}

#define WHEN(name, ...) \
  if (op == name) return [=]() mutable { __VA_ARGS__; }

Job unary(const std::string& op, Tensor x, Tensor y) {
  const Parameters p = parameters(op);
  WHEN("identity", y.copy_(x));
  WHEN("relu", at::clamp_min_out(y, x, 0));
  WHEN("clamp", at::clamp_out(y, x, p.alpha, p.beta));
  WHEN("leaky_relu", at::leaky_relu_out(y, x, p.alpha));
  WHEN("elu", at::elu_out(y, x));
  WHEN("hardsigmoid", at::hardsigmoid_out(y, x));
  WHEN("hardswish", at::hardswish_out(y, x));
  WHEN("sigmoid", at::sigmoid_out(y, x));
  WHEN("tanh", at::tanh_out(y, x));
  WHEN("gelu", at::gelu_out(y, x));
  WHEN("gelu_tanh", at::gelu_out(y, x, "tanh"));
  WHEN("silu", at::silu_out(y, x));
  WHEN("softplus", at::softplus_out(y, x));
  WHEN("mish", at::mish_out(y, x));
  WHEN("abs", at::abs_out(y, x));
  WHEN("neg", at::neg_out(y, x));
  WHEN("sign", at::sign_out(y, x));
  WHEN("square", at::mul_out(y, x, x));
  WHEN("sqrt", at::sqrt_out(y, x));
  WHEN("rsqrt", at::rsqrt_out(y, x));
  WHEN("reciprocal", at::reciprocal_out(y, x));
  WHEN("exp", at::exp_out(y, x));
  WHEN("log", at::log_out(y, x));
  WHEN("erf", at::erf_out(y, x));
  WHEN("sin", at::sin_out(y, x));
  WHEN("cos", at::cos_out(y, x));
  WHEN("floor", at::floor_out(y, x));
  WHEN("ceil", at::ceil_out(y, x));
  WHEN("round", at::round_out(y, x));
  return {};
}

Job unary_backward(const std::string& op, Tensor x, Tensor y, Tensor dy, Tensor dx) {
  const Parameters p = parameters(op);
  WHEN("identity", dx.copy_(dy));
  WHEN("relu", at::threshold_backward_out(dx, dy, y, 0));
  WHEN("clamp", at::hardtanh_backward_out(dx, dy, x, p.alpha, p.beta));
  WHEN("leaky_relu", at::leaky_relu_backward_out(dx, dy, x, p.alpha, false));
  WHEN("elu", at::elu_backward_out(dx, dy, p.alpha, 1, 1, false, x));
  WHEN("hardsigmoid", at::hardsigmoid_backward_out(dx, dy, x));
  WHEN("hardswish", at::hardswish_backward(dy, x));
  WHEN("sigmoid", at::sigmoid_backward_out(dx, dy, y));
  WHEN("tanh", at::tanh_backward_out(dx, dy, y));
  WHEN("gelu", at::gelu_backward_out(dx, dy, x));
  WHEN("gelu_tanh", at::gelu_backward_out(dx, dy, x, "tanh"));
  WHEN("silu", at::silu_backward_out(dx, dy, x));
  WHEN("softplus", at::softplus_backward_out(dx, dy, x, 1, 20));
  WHEN("mish", at::mish_backward(dy, x));
  WHEN("abs", at::sign_out(dx, x).mul_(dy));
  WHEN("neg", at::neg_out(dx, dy));
  WHEN("square", at::mul_out(dx, dy, x).mul_(2));
  WHEN("sqrt", at::div_out(dx, dy, y).mul_(0.5));
  WHEN("rsqrt", at::pow_out(dx, y, 3).mul_(dy).mul_(-0.5));
  WHEN("reciprocal", at::mul_out(dx, y, y).mul_(dy).neg_());
  WHEN("exp", at::mul_out(dx, dy, y));
  WHEN("log", at::div_out(dx, dy, x));
  WHEN("erf", at::mul_out(dx, x, x).neg_().exp_().mul_(dy).mul_(2 * std::numbers::inv_sqrtpi));
  WHEN("sin", at::cos_out(dx, x).mul_(dy));
  WHEN("cos", at::sin_out(dx, x).mul_(dy).neg_());
  for (const char* piecewise_constant : {"sign", "floor", "ceil", "round"}) {
    WHEN(piecewise_constant, dx.zero_());
  }
  return {};
}

Job binary(const std::string& op, Tensor a, Tensor b, Tensor y) {
  if (!y.is_floating_point()) WHEN("div", at::div_out(y, a, b, "trunc"));
  WHEN("add", at::add_out(y, a, b));
  WHEN("sub", at::sub_out(y, a, b));
  WHEN("mul", at::mul_out(y, a, b));
  WHEN("div", at::div_out(y, a, b));
  WHEN("min", at::minimum_out(y, a, b));
  WHEN("max", at::maximum_out(y, a, b));
  WHEN("squared_difference", at::mse_loss_out(y, a, b, at::Reduction::None));
  WHEN("prelu", at::_prelu_kernel(a, b));
  WHEN("copysign", at::copysign_out(y, a, b));
  WHEN("pow", at::pow_out(y, a, b));
  return {};
}

Job binary_backward(const std::string& op, Tensor a, Tensor b, Tensor y, Tensor dy, Tensor da,
                    Tensor db) {
  const auto sum = [](const Tensor& g, const Tensor& like) { return g.sum_to_size(like.sizes()); };
  const auto store = [=](Tensor& g) { return g.sizes() == dy.sizes() ? g.copy_(dy) : sum(dy, g); };
  const auto unless = [=](const Tensor& loses) {
    return at::where(a == b, dy / 2, dy).masked_fill_(loses, 0);
  };
  WHEN("add", store(da), store(db));
  WHEN("sub", store(da), sum(-dy, b));
  WHEN("mul", sum(dy * b, a), sum(dy * a, b));
  WHEN("div", sum(dy / b, a), sum(-dy * (a / b / b), b));
  WHEN("min", sum(unless(a > b), a), sum(unless(a < b), b));
  WHEN("max", sum(unless(a < b), a), sum(unless(a > b), b));
  WHEN("squared_difference", const Tensor g = (a - b).mul_(dy).mul_(2); sum(g, a), sum(-g, b));
  WHEN("prelu", const auto [ga, gb] = at::_prelu_kernel_backward(dy, a, b); sum(ga, a), sum(gb, b));
  WHEN("copysign", sum(dy * (y / a).masked_fill_(a == 0, 0), a), db.zero_());
  WHEN("pow", sum(dy * b * a.pow(b - 1), a), sum(dy * y * a.log(), b));
  return {};
}

Job batch_norm(const Case& c, Tensor x, Tensor y, Tensor dy) {
  const auto array = [&](float* data) { return at::from_blob(data, {c.channels()}); };
  const ChannelArrays& p = c.arrays;
  Tensor scale = array(p.scale), bias = array(p.bias), running_mean = array(p.running_mean),
         running_var = array(p.running_var), mean = array(p.mean), invstd = array(p.invstd);
  for (Tensor* t : {&x, &y, &dy}) {
    if (c.channels_last && t->defined()) {  // ATen's fast path wants four dimensions
      *t = t->view({c.y.shape[0], -1, 1, c.channels()}).permute({0, 3, 1, 2});
    }
  }
  if (!c.training) mean = at::empty({0}), invstd = at::empty({0});
  return [=, training = c.training, forward = c.forward, backward = c.backward]() mutable {
    if (forward) {
      at::native_batch_norm_out(y, mean, invstd, x, scale, bias, running_mean, running_var,
                                training, kBatchWeight, kEpsilon);
    }
    if (backward) {
      at::native_batch_norm_backward(dy, x, scale, running_mean, running_var, mean, invstd,
                                     training, kEpsilon, {true, true, true});
    }
  };
}

// The chains that it has one kernel for.
Job fused_chain(const Case& c, Tensor a, Tensor b, Tensor y) {
  const std::string& op = c.op;
  WHEN("axpy", at::add_out(y, a, b, 0.5));
  if (op != "adam") return {};
  return [=, g = tensor(c.inputs[1]), m = tensor(c.inputs[2]), v = tensor(c.inputs[3]),
          step = at::full({}, 1e4F)] {
    at::_fused_adam_({a}, {g}, {m}, {v}, {}, {step}, 1e-3, 0.9, 0.999, 0, 1e-8, false, false);
  };
}

Job prepare(const Case& c) {
  const bool calibrated = c.y.quantized() || (c.a().quantized() && c.a().quantization.scale != 1);
  if (calibrated || c.residual || !c.activation.empty()) return {};
  if (c.call != Call::kRun && c.call != Call::kOneShot) return {};
  const Tensor a = tensor(c.a()), b = tensor(c.b()), y = tensor(c.y), dy = tensor(c.dy),
               da = tensor(c.da), db = tensor(c.db);
  switch (c.kind) {
    case Kind::kUnary: return c.forward ? unary(c.op, a, y) : unary_backward(c.op, a, y, dy, da);
    case Kind::kBinary:
      return c.forward ? binary(c.op, a, b, y) : binary_backward(c.op, a, b, y, dy, da, db);
    case Kind::kBatchNorm: return batch_norm(c, a, y, dy);
    default: return fused_chain(c, a, b, y);
  }
}

}  // namespace

std::vector<Job> ways(const Case& c, int threads) {
  static const c10::InferenceMode no_autograd;
  at::set_num_threads(threads);
  return fused_and_separate(c, prepare);
}

}  // namespace bench
