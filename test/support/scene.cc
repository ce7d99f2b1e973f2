#include "support/scene.h"

#include <numeric>

namespace lwtest {
namespace {

// Around each vector width and block size.
constexpr int kSizes[] = {1,    2,    3,    4,    5,    6,    7,    8,    9,     12,    15,
                          16,   17,   24,   31,   32,   33,   48,   49,   63,    64,    65,
                          100,  127,  128,  129,  255,  256,  257,  511,  513,   1023,  1024,
                          1025, 2047, 2048, 2049, 4095, 4096, 4097, 8193, 16385, 40000, 65537};

constexpr int kCrowdBytes = 1 << 14;

}  // namespace

Scene::Scene(const Random& choices, uint32_t placement, Spacing spacing, int largest_count)
    : choices_(choices),
      placement_(placement),
      largest_count_(spacing == Spacing::kCrowded ? 40 : largest_count),
      regular_(choices_.OneIn(2)),
      order_(LW_MAX_RANK) {
  std::iota(order_.begin(), order_.end(), 0);
  if (choices_.OneIn(3)) choices_.Shuffle(order_);
  if (spacing == Spacing::kCrowded) crowd_ = Tensor(kF32, {kCrowdBytes / 4});
}

Shape Scene::NewShape(int lowest_rank) {
  const int rank = choices_.Between(lowest_rank, choices_.OneIn(8) ? LW_MAX_RANK : 5);
  int room = choices_.OneIn(40) ? largest_count_
                                : std::min(largest_count_, choices_.Pick({60, 400, 2000, 9000}));
  Shape shape;
  for (int left = rank; left > 0; left--) {
    // Leave the other dimensions a size of two each, and let the last fill the room.
    const int limit = std::max(room >> (left - 1), std::min(room, 2));
    const int fitting = static_cast<int>(
        std::upper_bound(std::begin(kSizes), std::end(kSizes), limit) - std::begin(kSizes));
    const int lowest = left == 1 && !choices_.OneIn(4) ? std::max(fitting - 4, 0) : 0;
    const int size = kSizes[choices_.Between(lowest, fitting - 1)];
    shape.push_back(size);
    room /= size;
  }
  choices_.Shuffle(shape);
  if (rank > 0 && choices_.OneIn(50)) shape[choices_.Below(rank)] = 0;
  return shape;
}

Shape Scene::BroadcastFrom(const Shape& full) {
  if (choices_.OneIn(2)) return full;
  const int dropped = choices_.OneIn(3) ? choices_.Below(full.size() + 1) : 0;
  Shape shape(full.begin() + dropped, full.end());
  for (int64_t& size : shape) size = choices_.OneIn(2) ? 1 : size;
  return shape;
}

Type Scene::FloatType() { return choices_.Pick({kF32, kF32, kF32, kF16, kBf16}); }

Type Scene::RealType() {
  const Type type = Requantized(choices_.Pick({kQs8, kQu8}));
  return choices_.OneIn(5) && Offers(type.dtype) ? type : FloatType();
}

Type Scene::Requantized(Type type) {
  if (!type.quantized()) return type;
  // Short scales, so that the real values are exact in f32.
  const float scale = static_cast<float>(choices_.Between(9, 99)) / 1024;
  const int middle = type.dtype == LW_QU8 ? 128 : 0;
  return {type.dtype, {scale, middle + choices_.Pick({-128, -37, -1, 0, 0, 5, 127})}};
}

Shape Scene::Strides(const Shape& shape, bool input) {
  const bool irregular = !regular_ && !choices_.OneIn(3);
  std::vector<size_t> order;
  std::copy_if(order_.begin(), order_.end(), std::back_inserter(order),
               [&](size_t i) { return i < shape.size(); });
  if (irregular && choices_.OneIn(2)) choices_.Shuffle(order);
  Shape strides(shape.size());
  int64_t stride = 1;
  int gaps = 2;
  for (const size_t from_last : order) {
    const size_t i = shape.size() - 1 - from_last;
    const int oddity = irregular ? choices_.Below(12) : -1;
    if ((oddity == 0 || oddity == 1) && gaps-- > 0) stride += choices_.Between(1, 2);
    strides[i] = oddity == 1 || oddity == 2 ? -stride : stride;
    if (oddity == 3 && input) strides[i] = 0;
    if (oddity > 8 && shape[i] == 1) strides[i] = choices_.Pick<int64_t>({0, -7, INT64_C(1) << 40});
    if (strides[i] != 0) stride *= std::max<int64_t>(shape[i], 1);
  }
  return strides == DenseStrides(shape) && choices_.OneIn(2) ? Shape() : strides;
}

Margins Scene::NewMargins() {
  const size_t some = placement_.Between(1, 33);
  return placement_.Pick<Margins>({{0, some}, {some, 0}, {some, 17}});
}

Tensor Scene::PlaceInCrowd(Type type, const Shape& shape) {
  Shape strides = DenseStrides(shape);
  const int spread = choices_.Pick({1, 1, 2, 3});
  for (int64_t& stride : strides) {
    stride = choices_.OneIn(6) ? choices_.Between(-9, 9) : stride * spread;
  }
  const int shift = placement_.Pick({0, 1, 2, 40, 300, 600}) + placement_.Pick({0, 0, -1, 7, -700});
  return crowd_.As(type).View(shape, strides,
                              kCrowdBytes / 2 / static_cast<int>(type.size()) + shift);
}

Tensor Scene::Place(Type type, const Shape& shape, bool input) {
  if (crowd_) return PlaceInCrowd(type, shape);
  return {type, shape, Strides(shape, input), NewMargins()};
}

Tensor Scene::Input(Type type, const Shape& shape, double low, double high) {
  Tensor input = Place(type, shape, true).Fill(placement_.Bits(), low, high);
  const Shape strides = input.strides();
  if (std::count(strides.begin(), strides.end(), 0) == 0) reusable_.push_back(input);
  return input;
}

Tensor Scene::Output(Type type, const Shape& shape) {
  Tensor output = Place(type, shape, false);
  for (Tensor& input : reusable_) {
    if (input && input.shape() == shape && input.type().size() == type.size() &&
        placement_.OneIn(5)) {
      return std::exchange(input, {}).As(type);
    }
  }
  return output;
}

Tensor Scene::Array(int64_t length, double low, double high) {
  return Tensor(kF32, {length}, {}, NewMargins()).Fill(placement_.Bits(), low, high);
}

}  // namespace lwtest
