// ONNX operators that reduce: through batch norm's statistics, or through a broadcast gradient.
#include "expression.h"
#include "lowering.h"

namespace conformance {
namespace {

void RunBatchNormalization(const Call& c) {
  const bool training = c.number("training_mode") != 0;
  lanewise::BatchNorm norm({.dtype = c.in(0).dtype(),
                            .channels = c.in(0).shape[1],
                            .channel_axis = 1,
                            .epsilon = c.number("epsilon", 1e-5F),
                            .training = training,
                            .biased_running_variance = true});
  lw_batch_norm_args args = {c.in(0).input(),  c.out(0).output(), c.in(1).floats(),
                             c.in(2).floats(), c.in(3).floats(),  c.in(4).floats()};
  if (training) {
    args.new_running_mean = c.out(1).floats();
    args.new_running_var = c.out(2).floats();
    args.batch_weight = 1 - c.number("momentum", 0.9F);
  }
  norm.setup(args);
  norm.run();
}

// Standardises input 0 over every axis but one of `shape`, a view of it.
Tensor Standardize(const Call& c, const Shape& shape, int32_t axis, float epsilon,
                   float* mean = nullptr, float* invstd = nullptr) {
  Tensor y = Tensor::Unwritten(c.in(0).type, c.in(0).shape);
  lanewise::BatchNorm norm({y.dtype(), shape[axis], axis, epsilon, true});
  norm.setup({.x = lanewise::input(c.in(0).bytes.data(), shape),
              .y = lanewise::output(y.bytes.data(), shape),
              .saved_mean = mean,
              .saved_invstd = invstd});
  norm.run();
  return y;
}

// Standardises over the axes from `first` on, then applies the scale and bias, seen with `shape`.
void RunRowNormalization(const Call& c, int64_t first, const Shape& shape) {
  const int64_t rows = Product(std::span(c.in(0).shape).first(first));
  const bool saves = c.node.outputs.size() > 1;
  const Tensor standard =
      Standardize(c, {rows, c.in(0).count() / rows}, 0, c.number("epsilon", 1e-5F),
                  saves ? c.out(1).floats() : nullptr, saves ? c.out(2).floats() : nullptr);
  Expression e;
  const Value scale = e.Read(c.in(1), lanewise::input(c.in(1).floats(), shape));
  const Value bias = e.Read(c.in(2), lanewise::input(c.in(2).floats(), shape));
  e.Run({{e.Read(standard) * scale + bias, &c.out(0)}});
}

void RunInstanceNormalization(const Call& c) {
  Shape per_channel(c.in(0).rank() - 1, 1);
  per_channel[0] = c.in(0).shape[1];
  RunRowNormalization(c, 2, per_channel);
}

// The shape of a reduction's result, first with the reduced axes kept as ones.
std::pair<Shape, Shape> ReducedShapes(const Call& c) {
  const Tensor& x = c.in(0);
  const Shape axes = c.has(1) ? c.in(1).integers() : c.attribute("axes").integers;
  Shape kept, dropped;
  for (int64_t i = 0; i < x.rank(); i++) {
    bool reduces = std::ranges::count(axes, i) + std::ranges::count(axes, i - x.rank()) > 0;
    if (axes.empty()) reduces = c.number("noop_with_empty_axes") == 0;
    if (c.node.op == "GlobalAveragePool") reduces = i >= 2;
    kept.push_back(reduces ? 1 : x.shape[i]);
    if (!reduces) dropped.push_back(x.shape[i]);
  }
  return {kept, c.number("keepdims", 1) != 0 ? kept : dropped};
}

// after(sum(before(x))). The gradient of an addition's broadcast operand is a sum.
auto Sum(lw_unary_op before, lw_unary_op after, bool averages = false) {
  return [=](const Call& c) {
    Tensor terms = c.in(0);
    const lw_unary_config config = {.op = before, .dtype = terms.dtype()};
    lanewise::check(lw_unary(&config, terms.input(), terms.output(), nullptr));

    const auto [kept, shape] = ReducedShapes(c);
    Tensor& y = c.out(0, terms.type, shape);
    lanewise::Binary add({.op = LW_ADD, .dtype = terms.dtype()});
    add.setup_backward(terms.input(), lanewise::input(nullptr, kept), terms.input(), {},
                       lanewise::output(y.bytes.data(), kept));
    add.run();

    const int64_t divisor = averages ? terms.count() / y.count() : 1;
    Expression e;
    e.Run({{Apply(after, e.Read(y) / static_cast<double>(divisor)), &y}});
  };
}

}  // namespace

Lowerings Normalizations() {
  return {{"BatchNormalization", RunBatchNormalization},
          {"InstanceNormalization", RunInstanceNormalization},
          {"LayerNormalization",
           [](const Call& c) { RunRowNormalization(c, c.axis(-1), c.in(1).shape); }},
          {"MeanVarianceNormalization",
           [](const Call& c) { c.out(0) = Standardize(c, c.in(0).shape, 1, 1e-18F); }}};
}

Lowerings Sums() {
  return {{"ReduceSum", Sum(LW_IDENTITY, LW_IDENTITY)},
          {"ReduceMean", Sum(LW_IDENTITY, LW_IDENTITY, true)},
          {"GlobalAveragePool", Sum(LW_IDENTITY, LW_IDENTITY, true)},
          {"ReduceSumSquare", Sum(LW_SQUARE, LW_IDENTITY)},
          {"ReduceL1", Sum(LW_ABS, LW_IDENTITY)},
          {"ReduceL2", Sum(LW_SQUARE, LW_SQRT)},
          {"ReduceLogSum", Sum(LW_IDENTITY, LW_LOG)},
          {"ReduceLogSumExp", Sum(LW_EXP, LW_LOG)}};
}

}  // namespace conformance
