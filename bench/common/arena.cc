#include "common/arena.h"

#include <fp16.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "common/steps.h"

namespace bench {
namespace {

enum Slot : uint8_t { kA = 1, kB, kY, kDy, kDa, kDb, kArrays, kTemporary = kArrays + 8, kC, kD };

constexpr int64_t kPage = 4096;

int input_slot(size_t i) { return static_cast<int>(i < 2 ? kA + i : kC + i - 2); }

// From the 64-byte boundary to the end of the last element.
int64_t extent_in_bytes(const View& view) {
  const Shape strides = view.explicit_strides();
  int64_t last = view.offset;
  for (size_t i = 0; i < strides.size(); i++) last += (view.shape[i] - 1) * strides[i];
  return (last + 1) * view.element_size();
}

uint32_t encode(float value, uint32_t random, lw_dtype dtype) {
  switch (dtype) {
    case LW_F32: return std::bit_cast<uint32_t>(value);
    case LW_F16: return fp16_ieee_from_fp32_value(value);
    case LW_BF16: return std::bit_cast<uint32_t>(value) >> 16;
    case LW_I32: return static_cast<int32_t>(value * 1000);
    default: return random >> 24;
  }
}

View dense_like(View view) {
  view.strides.clear();
  view.offset = 0;
  return view;
}

}  // namespace

char* Arena::reserve(int slot, const View& view) {
  Block& block = blocks_[slot];
  const int64_t size = (extent_in_bytes(view) / kPage + 3) * kPage;
  if (size > block.capacity) {
    block = {};
    block.memory.reset(static_cast<char*>(std::aligned_alloc(kPage, size)));
    if (!block.memory) throw std::bad_alloc();
    std::memset(block.memory.get(), 1, size);  // takes the page faults before any timing
    block.capacity = size;
  }
  return block.memory.get() + slot * int64_t{576} % kPage;
}

void Arena::output(int slot, View& view) {
  view.data = reserve(slot, view) + view.offset * view.element_size();
  blocks_[slot].filled = 0;
}

void Arena::input(int slot, View& view, Range range) {
  char* start = reserve(slot, view);
  const int64_t size = view.element_size();
  const int64_t bytes = extent_in_bytes(view);
  view.data = start + view.offset * size;

  Block& block = blocks_[slot];
  const std::tuple contents{view.dtype, range.low, range.high};
  if (block.filled >= bytes && block.contents == contents) return;
  block.filled = bytes;
  block.contents = contents;
  const int64_t period = std::min(bytes, 65521 * size);
  uint32_t random = slot;
  for (int64_t i = 0; i < period; i += size) {
    random = random * 1664525 + 1013904223;
    const float fraction = static_cast<float>(random >> 8) * 0x1p-24F;
    const uint32_t bits =
        encode(range.low + (range.high - range.low) * fraction, random, view.dtype);
    std::memcpy(start + i, &bits, size);
  }
  for (int64_t i = period; i < bytes; i += period) {
    std::memcpy(start + i, start, std::min(period, bytes - i));
  }
}

void Arena::bind_gradients(Case& c) {
  input(kDy, c.dy = c.y, {-1, 1});
  output(kDa, c.da = dense_like(c.a()));
  if (c.kind == Kind::kBinary) output(kDb, c.db = dense_like(c.b()));
}

void Arena::bind_channel_arrays(Case& c) {
  ChannelArrays& arrays = c.arrays;
  int slot = kArrays;
  for (float** array : {&arrays.scale, &arrays.bias, &arrays.running_mean, &arrays.running_var,
                        &arrays.mean, &arrays.invstd, &arrays.dscale, &arrays.dbias}) {
    View view;
    view.shape = {c.channels()};
    input(slot, view, {0.5F, 1.5F});
    blocks_[slot++].filled = 0;
    *array = static_cast<float*>(view.data);
  }
}

void Arena::bind_chain(Case& c) {
  int slot = kD + 1;
  for (const Step& step : chain(c.op).steps) {
    if (step.result < "e") blocks_[input_slot(step.result[0] - 'a')].filled = 0;
    for (const std::string& name : step.operands) {
      if (!is_constant(name)) continue;
      View& constant = c.scratch[name] = dense_like(c.y);
      constant.shape = {1};
      input(slot++, constant, {std::stof(name), std::stof(name)});
    }
  }
}

Case Arena::bind(Case c) {
  const bool positive = c.op == "sqrt" || c.op == "rsqrt" || c.op == "log" || c.op == "pow";
  input(kA, c.inputs[0], {positive ? 0.01F : -6, 6});
  for (size_t i = 1; i < c.inputs.size(); i++) input(input_slot(i), c.inputs[i], {0.5F, 2});
  if (c.forward) {
    output(kY, c.y);
  } else {
    input(kY, c.y, {0.1F, 0.9F});
  }
  if (c.backward) bind_gradients(c);
  if (c.kind == Kind::kBatchNorm) bind_channel_arrays(c);
  if (c.kind == Kind::kChain) bind_chain(c);
  if (c.kind == Kind::kChain || (c.backward && !c.activation.empty())) {
    output(kTemporary, c.scratch["t"] = dense_like(c.y));
  }
  return c;
}

}  // namespace bench
