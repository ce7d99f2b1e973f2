// The allocator that the test program gives to the library.
#ifndef LW_TEST_SUPPORT_ALLOCATOR_H
#define LW_TEST_SUPPORT_ALLOCATOR_H

#include <lanewise.h>

#include <cstring>
#include <map>
#include <mutex>
#include <new>

namespace lwtest {

class Allocator {
 public:
  static Allocator& Get() {
    static Allocator allocator;
    return allocator;
  }

  lw_options options() { return {nullptr, Allocate, Release, this}; }

  size_t calls() const { return calls_; }
  size_t bytes_requested() const { return bytes_requested_; }
  size_t live_blocks() const { return alignments_.size(); }

  // Refuses the n-th call from now, counting from one; zero refuses none.
  void Refuse(size_t n) { refused_call_ = calls_ + n; }

 private:
  static void* Allocate(void* user, size_t size, size_t alignment) {
    auto& self = *static_cast<Allocator*>(user);
    const std::lock_guard lock(self.mutex_);
    if (++self.calls_ == self.refused_call_) return nullptr;
    void* memory = operator new(size, std::align_val_t{alignment});
    self.bytes_requested_ += size;
    self.alignments_[memory] = alignment;
    return std::memset(memory, 0xFF, size);  // scratch that is read before it is written is NaN
  }

  static void Release(void* user, void* memory) {
    auto& self = *static_cast<Allocator*>(user);
    const std::lock_guard lock(self.mutex_);
    operator delete(memory, std::align_val_t{self.alignments_.at(memory)});
    self.alignments_.erase(memory);
  }

  std::mutex mutex_;
  std::map<void*, size_t> alignments_;
  size_t calls_ = 0, refused_call_ = 0, bytes_requested_ = 0;
};

}  // namespace lwtest

#endif
