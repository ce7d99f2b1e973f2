#include "support/tensor.h"

#include <cstring>

#include "support/random.h"

namespace lwtest {
namespace {

uint32_t Load(const unsigned char* address, size_t size) {
  if (size == 4) return *reinterpret_cast<const uint32_t*>(address);
  return size == 2 ? *reinterpret_cast<const uint16_t*>(address) : *address;
}

void Store(unsigned char* address, size_t size, uint32_t bits) {
  if (size == 4) *reinterpret_cast<uint32_t*>(address) = bits;
  if (size == 2) *reinterpret_cast<uint16_t*>(address) = static_cast<uint16_t>(bits);
  if (size == 1) *address = static_cast<uint8_t>(bits);
}

}  // namespace

size_t Count(const Shape& shape) {
  size_t count = 1;
  for (const int64_t size : shape) count *= static_cast<size_t>(size);
  return count;
}

Shape Broadcast(const Shape& a, const Shape& b) {
  Shape full = a.size() > b.size() ? a : b;
  const Shape& other = a.size() > b.size() ? b : a;
  for (size_t i = 1; i <= other.size(); i++) {
    if (full[full.size() - i] == 1) full[full.size() - i] = other[other.size() - i];
  }
  return full;
}

Shape DenseStrides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t i = shape.size(); i > 1; i--) strides[i - 2] = strides[i - 1] * shape[i - 1];
  return strides;
}

std::vector<ptrdiff_t> Offsets(const Shape& shape, const Shape& strides, const Shape& full) {
  std::vector<ptrdiff_t> offsets(Count(full));
  if (offsets.empty()) return offsets;
  size_t done = 1;
  for (size_t i = 1; i <= full.size(); i++) {
    const bool moves = i <= shape.size() && shape[shape.size() - i] > 1;
    const auto stride = static_cast<ptrdiff_t>(moves ? strides[shape.size() - i] : 0);
    const size_t end = done * static_cast<size_t>(full[full.size() - i]);
    for (size_t j = done; j < end; j++) offsets[j] = offsets[j - done] + stride;
    done = end;
  }
  return offsets;
}

Tensor::Tensor(Type type, const Shape& shape, const Shape& strides, Margins margins)
    : type_(type), shape_(shape), strides_(strides) {
  const Shape steps = this->strides();
  size_t first = margins.before;
  size_t length = margins.before + std::min<size_t>(count(), 1) + margins.after;
  for (size_t i = 0; i < shape.size() && count() > 0; i++) {
    const auto reach = static_cast<size_t>(std::abs(steps[i]) * (shape[i] - 1));
    length += reach;
    if (steps[i] < 0) first += reach;
  }
  memory_size_ = length * type.size();
  memory_ = Allocate(memory_size_, margins.after == 0 ? Edge::kEnd : Edge::kStart);
  std::memset(memory(), 0xFF, memory_size_);
  data_ = memory() + first * type.size();
}

Tensor Tensor::View(const Shape& shape, const Shape& strides, int64_t offset) const {
  Tensor view = *this;
  view.shape_ = shape;
  view.strides_ = strides;
  view.data_ += offset * static_cast<int64_t>(type_.size());
  return view;
}

Tensor Tensor::As(Type type) const {
  Tensor view = *this;
  view.type_ = type;
  return view;
}

std::string Tensor::Describe() const {
  return Text(type_.name(), ' ', shape_, " strides ", strides(), " at ", static_cast<void*>(data_));
}

lw_input Tensor::in() const {
  const lw_output view = out();
  return {view.data, view.rank, view.shape, view.strides};
}

lw_output Tensor::out() const {
  return {data_, shape_.size(), shape_.empty() ? nullptr : shape_.data(),
          strides_.empty() ? nullptr : strides_.data()};
}

std::vector<unsigned char*> Tensor::Addresses(const Shape& full) const {
  const std::vector<ptrdiff_t> offsets = Offsets(shape_, strides(), full);
  const auto size = static_cast<ptrdiff_t>(type_.size());
  std::vector<unsigned char*> addresses(offsets.size());
  for (size_t i = 0; i < offsets.size(); i++) addresses[i] = data_ + offsets[i] * size;
  return addresses;
}

Values Tensor::Read(const Shape& full) const {
  const std::vector<unsigned char*> addresses = Addresses(full);
  const size_t size = type_.size();
  Values values(addresses.size());
  for (size_t i = 0; i < values.size(); i++) values[i] = type_.Decode(Load(addresses[i], size));
  return values;
}

Bits Tensor::ReadBits() const {
  Bits bits;
  for (const double value : Read()) bits.push_back(std::isnan(value) ? ~0U : type_.Encode(value));
  return bits;
}

Tensor Tensor::Write(const Values& values) const {
  const std::vector<unsigned char*> addresses = Addresses(shape_);
  const size_t size = type_.size();
  for (size_t i = 0; i < addresses.size(); i++) {
    Store(addresses[i], size, type_.Encode(values.at(i)));
  }
  return *this;
}

Tensor Tensor::Fill(uint32_t seed, double low, double high) const {
  Random random(seed);
  Values values(count());
  for (double& value : values) {
    value = random.Uniform(low, high);
    if (random.OneIn(8)) value = std::clamp(std::rint(value) + 0.0, low, high);
    if (type_.dtype == LW_I32) value = static_cast<int32_t>(random.Bits()) >> random.Below(32);
  }
  return Write(values);
}

Tensor Vector(const Values& values, Type type) {
  return Tensor(type, {static_cast<int64_t>(values.size())}).Write(values);
}

Tensor Like(const Tensor& tensor) { return {tensor.type(), tensor.shape()}; }

Tensor DenseCopy(const Tensor& tensor, const Shape& full) {
  return Tensor(tensor.type(), full).Write(tensor.Read(full));
}

}  // namespace lwtest
