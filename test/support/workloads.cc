#include "support/workloads.h"

#include "support/cases.h"

namespace lwtest {
namespace {

template <class Config>
std::function<lw_status(Operator&)> Creator(const Config& config) {
  return [=](Operator& op) { return Create(config, op); };
}

}  // namespace

Operator Workload::Bind() const {
  Operator op;
  Require(create(op));
  Require(setup(op.get()));
  return op;
}

std::vector<Workload> Workloads(const Tensor& x) {
  const Type type = x.type();
  const lw_activation mish = {LW_MISH, 0, 0};
  Shape per_channel(x.shape().size() - 1, 1);
  per_channel[0] = x.shape()[1];
  const Tensor b = Tensor(type, per_channel).Fill(1, 1, 2);
  const Tensor db = Like(b);
  const Tensor y = Like(x);
  const Tensor bytes = Tensor(kQs8, x.shape(), x.strides()).Fill(2);
  const Chain chain = LargestChain(x);
  const auto unary = Creator(UnaryConfig(mish, type, type));
  const auto binary = Creator(BinaryConfig(LW_MUL, mish, type, type, type));
  std::vector<Workload> all = {
      {"unary", unary, [=](lw_operator* op) { return lw_setup_unary(op, x.in(), y.out()); }, y},
      {"unary backward", unary,
       [=](lw_operator* op) { return lw_setup_unary_backward(op, x.in(), {}, x.in(), y.out()); },
       y},
      {"table", Creator(UnaryConfig(mish, kQs8, kQs8)),
       [=, out = y.As(kQs8)](lw_operator* op) { return lw_setup_unary(op, bytes.in(), out.out()); },
       y.As(kQs8)},
      {"binary", binary,
       [=](lw_operator* op) { return lw_setup_binary(op, x.in(), b.in(), y.out()); }, y},
      {"binary backward", binary,
       [=](lw_operator* op) {
         return lw_setup_binary_backward(op, x.in(), b.in(), x.in(), y.out(), db.out());
       },
       db},
      {"chain", [=](Operator& op) { return Create(chain.config(), op); },
       [=](lw_operator* op) { return chain.Setup(op); }, chain.outputs.back()}};
  for (const bool training : {false, true}) {
    BatchNorm norm = FullBatchNorm(x, 1, training);
    norm.activation = mish;
    norm.residual = norm.dy;
    norm.dresidual = Like(x);
    Forward(norm);
    const std::string name = training ? "batch norm training" : "batch norm inference";
    all.push_back({name, Creator(norm.config()),
                   [=](lw_operator* op) {
                     const lw_batch_norm_args args = norm.args();
                     return lw_setup_batch_norm(op, &args);
                   },
                   norm.y});
    all.push_back({name + " backward", Creator(norm.config()),
                   [=](lw_operator* op) {
                     const lw_batch_norm_backward_args args = norm.backward_args();
                     return lw_setup_batch_norm_backward(op, &args);
                   },
                   norm.dx});
  }
  return all;
}

}  // namespace lwtest
