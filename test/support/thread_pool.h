// An lw_executor made of plain threads, a mutex and a condition variable, which ThreadSanitizer
// can follow. Several threads may use it at once.
#ifndef LW_TEST_SUPPORT_THREAD_POOL_H
#define LW_TEST_SUPPORT_THREAD_POOL_H

#include <lanewise.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lwtest {

class ThreadPool {
 public:
  explicit ThreadPool(size_t threads) : queues_(threads) {
    for (Queue& queue : queues_) workers_.emplace_back([this, &queue] { Work(queue); });
  }

  ~ThreadPool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  lw_context context(lw_threading threading = LW_THREADING_ALWAYS) {
    return {nullptr, {ParallelFor, this, workers_.size()}, threading, nullptr};
  }

  // Task i runs on worker i, modulo their number, and none on the calling thread.
  void ForEach(size_t count, const std::function<void(size_t)>& task) {
    std::unique_lock lock(mutex_);
    Job job = {task, count, std::min(count, queues_.size())};
    for (size_t i = 0; i < job.working; i++) queues_[i].push_back(&job);
    changed_.notify_all();
    changed_.wait(lock, [&] { return job.working == 0; });
  }

 private:
  struct Job {
    const std::function<void(size_t)>& task;
    size_t count, working;
  };
  using Queue = std::deque<Job*>;

  static void ParallelFor(void* user, void (*task)(void*, size_t), void* argument, size_t count) {
    static_cast<ThreadPool*>(user)->ForEach(count, [=](size_t i) { task(argument, i); });
  }

  void Work(Queue& queue) {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return stopping_ || !queue.empty(); });
      if (queue.empty()) return;
      Job& job = *queue.front();
      queue.pop_front();
      lock.unlock();
      for (size_t i = &queue - queues_.data(); i < job.count; i += queues_.size()) job.task(i);
      lock.lock();
      if (--job.working == 0) changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_ = false;
  std::vector<Queue> queues_;
  std::vector<std::thread> workers_;
};

}  // namespace lwtest

#endif
