// The kind of thread pool that many hosts have: its workers wait on a condition variable.
#pragma once

#include <lanewise.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace bench {

// The caller takes tasks too, and counts as one of the threads.
class CondvarExecutor {
 public:
  explicit CondvarExecutor(size_t threads) {
    for (size_t i = 1; i < threads; i++) workers_.emplace_back([this] { work(); });
  }

  ~CondvarExecutor() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    lock.unlock();
    posted_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  lw_executor executor() {
    const auto parallel_for = [](void* self, Task task, void* argument, size_t count) {
      static_cast<CondvarExecutor*>(self)->run(task, argument, count);
    };
    return {parallel_for, this, workers_.size() + 1};
  }

 private:
  using Task = void (*)(void*, size_t);

  void run(Task task, void* argument, size_t count) {
    std::unique_lock lock(mutex_);
    task_ = task;
    argument_ = argument;
    next_ = 0;
    count_ = unfinished_ = count;
    posted_.notify_all();
    take_tasks(lock);
    finished_.wait(lock, [this] { return unfinished_ == 0; });
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      posted_.wait(lock, [this] { return stopping_ || next_ < count_; });
      take_tasks(lock);
    }
  }

  void take_tasks(std::unique_lock<std::mutex>& lock) {
    while (next_ < count_) {
      const size_t i = next_++;
      lock.unlock();
      task_(argument_, i);
      lock.lock();
      if (--unfinished_ == 0) finished_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  Task task_ = nullptr;
  void* argument_ = nullptr;
  size_t next_ = 0, count_ = 0, unfinished_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace bench
