// Strided views of guarded memory, read and written as doubles in row-major order.
#ifndef LW_TEST_SUPPORT_TENSOR_H
#define LW_TEST_SUPPORT_TENSOR_H

#include <vector>

#include "support/device.h"
#include "support/text.h"
#include "support/type.h"

namespace lwtest {

using Shape = std::vector<int64_t>;
using Values = std::vector<double>;
using Bits = std::vector<uint32_t>;

size_t Count(const Shape& shape);
Shape Broadcast(const Shape& a, const Shape& b);
Shape DenseStrides(const Shape& shape);

// The offset of each element when a view is broadcast to `full`.
std::vector<ptrdiff_t> Offsets(const Shape& shape, const Shape& strides, const Shape& full);

// Elements that lie before and after a view. A side that has none touches a guard page, the end
// if neither has any.
struct Margins {
  size_t before = 0, after = 0;
};

class Tensor {
 public:
  // An operand that is not given.
  Tensor() = default;

  // No strides: dense. The memory starts as all ones, which is NaN in the float types.
  Tensor(Type type, const Shape& shape, const Shape& strides = {}, Margins margins = {});

  // Another view of the same memory, `offset` of its own elements further on.
  Tensor View(const Shape& shape, const Shape& strides = {}, int64_t offset = 0) const;
  Tensor As(Type type) const;

  explicit operator bool() const { return memory_ != nullptr; }
  const Type& type() const { return type_; }
  const Shape& shape() const { return shape_; }
  Shape strides() const { return strides_.empty() ? DenseStrides(shape_) : strides_; }
  size_t count() const { return Count(shape_); }
  std::string Describe() const;

  // Valid while this object is.
  lw_input in() const;
  lw_output out() const;
  float* floats() const { return reinterpret_cast<float*>(data_); }

  // All the memory, gaps and margins too.
  unsigned char* memory() const { return memory_.get(); }
  size_t memory_size() const { return memory_size_; }
  std::vector<unsigned char*> Addresses(const Shape& full) const;

  Values Read() const { return Read(shape_); }
  Values Read(const Shape& full) const;
  Bits ReadBits() const;  // every NaN reads as the same one
  Tensor Write(const Values& values) const;

  // Seeded values, an eighth of them whole so that there are ties, kinks and zeros.
  Tensor Fill(uint32_t seed, double low = -4, double high = 4) const;

 private:
  Type type_;
  Shape shape_, strides_;
  Memory memory_;
  size_t memory_size_ = 0;
  unsigned char* data_ = nullptr;
};

Tensor Vector(const Values& values, Type type = kF32);
Tensor Like(const Tensor& tensor);                          // dense and unwritten
Tensor DenseCopy(const Tensor& tensor, const Shape& full);  // broadcast

}  // namespace lwtest

#endif
