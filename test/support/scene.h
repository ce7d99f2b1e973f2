// Random operands for one call: shapes, strides, alignment and aliasing.
#ifndef LW_TEST_SUPPORT_SCENE_H
#define LW_TEST_SUPPORT_SCENE_H

#include "support/random.h"
#include "support/tensor.h"

namespace lwtest {

enum class Spacing {
  kApart,    // an output has its own memory or is exactly an input
  kCrowded,  // small views anywhere in one buffer, overlapping in any way
};

class Scene {
 public:
  // Scenes that differ only in `placement` differ in values and addresses, not in their views.
  Scene(const Random& choices, uint32_t placement, Spacing spacing = Spacing::kApart,
        int largest_count = 200000);

  Random& choices() { return choices_; }

  Shape NewShape(int lowest_rank = 0);
  Shape BroadcastFrom(const Shape& full);
  Type FloatType();
  Type RealType();
  Type Requantized(Type type);

  Tensor Input(Type type, const Shape& shape, double low = -4, double high = 4);
  Tensor Output(Type type, const Shape& shape);
  Tensor Array(int64_t length, double low, double high);

 private:
  Shape Strides(const Shape& shape, bool input);
  Margins NewMargins();
  Tensor Place(Type type, const Shape& shape, bool input);
  Tensor PlaceInCrowd(Type type, const Shape& shape);

  Random choices_, placement_;
  int largest_count_;
  bool regular_;                  // every view is dense, in one order of dimensions
  std::vector<size_t> order_;     // that order, innermost first, counting from the last dimension
  std::vector<Tensor> reusable_;  // inputs that an output can replace
  Tensor crowd_;
};

}  // namespace lwtest

#endif
