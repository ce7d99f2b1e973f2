// ONNX operators that only move elements: LW_IDENTITY from one view to another.
#include <algorithm>

#include "lowering.h"

namespace conformance {
namespace {

struct Place {
  Shape strides;  // none: dense
  int64_t offset = 0;
};

Shape DenseStrides(const Shape& shape) {
  Shape strides(shape.size());
  for (size_t i = 0; i < shape.size(); i++) strides[i] = Product(std::span(shape).subspan(i + 1));
  return strides;
}

void Copy(const Shape& shape, const Tensor& x, const Place& from, Tensor& y, const Place& to = {}) {
  const lw_unary_config config = {.op = LW_IDENTITY, .dtype = x.dtype()};
  const int64_t size = std::ssize(x.bytes) / std::max<int64_t>(x.count(), 1);
  lanewise::check(
      lw_unary(&config, lanewise::input(x.bytes.data() + from.offset * size, shape, from.strides),
               lanewise::output(y.bytes.data() + to.offset * size, shape, to.strides), nullptr));
}

void RunReshape(const Call& c) { Copy({c.in(0).count()}, c.in(0), {}, c.out(0)); }

// Views input 0 with `shape`, and transposes that.
void Permute(const Call& c, const Shape& shape, const Shape& order) {
  Shape sizes, strides;
  for (const int64_t axis : order) {
    sizes.push_back(shape[axis]);
    strides.push_back(DenseStrides(shape)[axis]);
  }
  Copy(sizes, c.in(0), {strides}, c.out(0));
}

void RunTranspose(const Call& c) {
  Shape reversed(c.in(0).rank());
  for (int64_t i = 0; i < c.in(0).rank(); i++) reversed[i] = c.in(0).rank() - 1 - i;
  Permute(c, c.in(0).shape, c.attribute("perm", {.integers = reversed}).integers);
}

void RunDepthToSpace(const Call& c) {
  const Shape& s = c.in(0).shape;
  const auto b = static_cast<int64_t>(c.number("blocksize"));
  if (c.attribute("mode").text == "CRD") {
    Permute(c, {s[0], s[1] / (b * b), b, b, s[2], s[3]}, {0, 1, 4, 2, 5, 3});
  } else {
    Permute(c, {s[0], b, b, s[1] / (b * b), s[2], s[3]}, {0, 3, 4, 1, 5, 2});
  }
}

void RunSpaceToDepth(const Call& c) {
  const Shape& s = c.in(0).shape;
  const auto b = static_cast<int64_t>(c.number("blocksize"));
  Permute(c, {s[0], s[1], s[2] / b, b, s[3] / b, b}, {0, 3, 5, 1, 2, 4});
}

void Broadcast(const Tensor& x, Tensor& y) {
  Shape strides(y.rank());
  for (int64_t i = 0; i < x.rank(); i++) {
    if (x.shape[i] > 1) strides[y.rank() - x.rank() + i] = DenseStrides(x.shape)[i];
  }
  Copy(y.shape, x, {strides}, y);
}

void RunTile(const Call& c) {
  const Tensor& x = c.in(0);
  Shape shape, strides;
  for (int64_t i = 0; i < x.rank(); i++) {
    shape.insert(shape.end(), {c.in(1).integers()[i], x.shape[i]});
    strides.insert(strides.end(), {0, DenseStrides(x.shape)[i]});
  }
  Copy(shape, x, {strides}, c.out(0));
}

void RunSlice(const Call& c) {
  const Tensor& x = c.in(0);
  Place from = {DenseStrides(x.shape)};
  for (int64_t i = 0; i < c.in(1).count(); i++) {
    const int64_t axis = (x.rank() + (c.has(3) ? c.in(3).integers()[i] : i)) % x.rank();
    const int64_t size = x.shape[axis], start = c.in(1).integers()[i];
    from.offset +=
        std::clamp<int64_t>(start < 0 ? start + size : start, 0, size - 1) * from.strides[axis];
    if (c.has(4)) from.strides[axis] *= c.in(4).integers()[i];
  }
  Tensor& y = c.out(0);
  Copy(y.shape, x, from, y);
}

void RunConcat(const Call& c) {
  Tensor& y = c.out(0);
  Place to = {DenseStrides(y.shape)};
  for (size_t i = 0; c.has(i); i++) {
    Copy(c.in(i).shape, c.in(i), {}, y, to);
    to.offset += c.in(i).shape[c.axis(0)] * to.strides[c.axis(0)];
  }
}

void RunSplit(const Call& c) {
  Place from = {DenseStrides(c.in(0).shape)};
  for (size_t i = 0; i < c.node.outputs.size(); i++) {
    Tensor& y = c.out(i);
    Copy(y.shape, c.in(0), from, y);
    from.offset += y.shape[c.axis(0)] * from.strides[c.axis(0)];
  }
}

void RunDropout(const Call& c) {
  if (c.has(2) || c.node.outputs.size() > 1) throw Excluded("no BOOL type");
  RunReshape(c);
}

}  // namespace

Lowerings Copies() {
  return {
      {"Concat", RunConcat},
      {"Constant",
       [](const Call& c) {
         const Tensor value = c.attribute("value").tensor;
         Broadcast(value, c.out(0, value.type, value.shape));
       }},
      {"ConstantOfShape", [](const Call& c) { Broadcast(c.attribute("value").tensor, c.out(0)); }},
      {"DepthToSpace", RunDepthToSpace},
      {"Dropout", RunDropout},
      {"Expand", [](const Call& c) { Broadcast(c.in(0), c.out(0)); }},
      {"Flatten", RunReshape},
      {"Reshape", RunReshape},
      {"Slice", RunSlice},
      {"SpaceToDepth", RunSpaceToDepth},
      {"Split", RunSplit},
      {"Squeeze", RunReshape},
      {"Tile", RunTile},
      {"Transpose", RunTranspose},
      {"Unsqueeze", RunReshape}};
}

}  // namespace conformance
