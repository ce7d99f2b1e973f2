// The memory under the cases.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <tuple>

#include "common/case.h"

namespace bench {

// Keeps a block per tensor from one case to the next, and refills an input only when it needs
// other values. Each block starts at another offset within its page.
class Arena {
 public:
  // Gives the case its tensors, which last until the next call.
  Case bind(Case c);

 private:
  struct Range {
    float low, high;
  };
  struct Block {
    std::unique_ptr<char, decltype(&std::free)> memory{nullptr, std::free};
    int64_t capacity = 0;
    int64_t filled = 0;  // bytes that still hold `contents`
    std::tuple<lw_dtype, float, float> contents;
  };

  char* reserve(int slot, const View& view);
  void input(int slot, View& view, Range range);
  void output(int slot, View& view);
  void bind_gradients(Case& c);
  void bind_channel_arrays(Case& c);
  void bind_chain(Case& c);

  std::map<int, Block> blocks_;
};

}  // namespace bench
