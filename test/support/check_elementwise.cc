#include "support/checker.h"

namespace lwtest {
namespace {

// The terms of a broadcast operand's gradient, summed to the operand's shape.
std::vector<Estimate> Reduce(const std::vector<Estimate>& terms, const Shape& full,
                             const Shape& shape) {
  const std::vector<ptrdiff_t> places = Offsets(shape, DenseStrides(shape), full);
  std::vector<Sum> sums(Count(shape));
  for (size_t i = 0; i < terms.size(); i++) sums[places[i]].Add(terms[i]);
  std::vector<Estimate> totals(sums.size());
  for (size_t i = 0; i < sums.size(); i++) totals[i] = sums[i].total();
  return totals;
}

// For when the library may compute either.
Estimate Either(Estimate a, Estimate b) {
  return {a.value, a.error + b.error + std::abs(a.value - b.value)};
}

}  // namespace

Fault Checker::Unary(lw_activation f, const Tensor& x, const Tensor& y) {
  const Values xs = x.Read();
  std::vector<Estimate> ys(xs.size());
  for (size_t i = 0; i < xs.size(); i++) {
    ys[i] = x.type().dtype == LW_I32 ? Estimate{IntegerValue(f.op, xs[i])} : Apply(f, {xs[i]});
  }
  Use(UnaryConfig(f, x.type(), y.type()));
  return Judge([&] { return Name(f); }, [&] { return lw_setup_unary(op_.get(), x.in(), y.out()); },
               {{"x", x}}, {{"y", y, std::move(ys)}});
}

Fault Checker::UnaryBackward(lw_activation f, const Tensor& x, const Tensor& y, const Tensor& dy,
                             const Tensor& dx) {
  const Values dys = dy.Read();
  const Values xs = x ? x.Read() : Values();
  const Values ys = y && HasDerivativeFromY(f.op) ? y.Read() : Values();
  std::vector<Estimate> dxs(dys.size());
  for (size_t i = 0; i < xs.size(); i++) dxs[i] = Gradient(f, {xs[i]}, dys[i]);
  for (size_t i = 0; i < ys.size(); i++) {
    const Estimate from_y = Gradient(DerivativeFromY(f.op, ys[i]), {dys[i]});
    dxs[i] = x ? Either(dxs[i], from_y) : from_y;
  }
  Use(UnaryConfig(f, dx.type(), dy.type()));
  return Judge(
      [&] { return Name(f) + " backward"; },
      [&] { return lw_setup_unary_backward(op_.get(), x.in(), y.in(), dy.in(), dx.out()); },
      {{"x", x}, {"y", y}, {"dy", dy}}, {{"dx", dx, std::move(dxs)}});
}

Fault Checker::Binary(lw_binary_op op, const Tensor& a, const Tensor& b, const Tensor& y,
                      lw_activation f) {
  const Values as = a.Read(y.shape());
  const Values bs = b.Read(y.shape());
  std::vector<Estimate> ys(as.size());
  for (size_t i = 0; i < ys.size(); i++) {
    ys[i] = y.type().dtype == LW_I32 ? Estimate{IntegerValue(f.op, IntegerValue(op, as[i], bs[i]))}
                                     : Apply(f, Apply(op, as[i], bs[i]));
  }
  Use(BinaryConfig(op, f, a.type(), b.type(), y.type()));
  return Judge([&] { return Name(op) + " with " + Name(f); },
               [&] { return lw_setup_binary(op_.get(), a.in(), b.in(), y.out()); },
               {{"a", a}, {"b", b}}, {{"y", y, std::move(ys)}});
}

Fault Checker::BinaryBackward(lw_binary_op op, const Tensor& a, const Tensor& b, const Tensor& dy,
                              const Tensor& da, const Tensor& db, lw_activation f) {
  const Shape& full = dy.shape();
  const Values as = a.Read(full);
  const Values bs = b.Read(full);
  const Values dys = dy.Read();
  std::vector<Estimate> das(dys.size());
  std::vector<Estimate> dbs(dys.size());
  for (size_t i = 0; i < dys.size(); i++) {
    const Estimate y = Apply(op, as[i], bs[i]);
    const Estimate inner = std::isfinite(y.value) ? Gradient(f, y, dys[i]) : kUnspecified;
    const reference::Partials partials = reference::Derivative(op, as[i], bs[i]);
    das[i] = Gradient(partials.a, inner);
    dbs[i] = Gradient(partials.b, inner);
  }
  Use(BinaryConfig(op, f, a.type(), b.type(), dy.type()));
  return Judge(
      [&] { return Name(op) + " backward with " + Name(f); },
      [&] {
        return lw_setup_binary_backward(op_.get(), a.in(), b.in(), dy.in(), da.out(), db.out());
      },
      {{"a", a}, {"b", b}, {"dy", dy}},
      {{"da", da, Reduce(das, full, a.shape())}, {"db", db, Reduce(dbs, full, b.shape())}});
}

}  // namespace lwtest
