#include "support/suite.h"
#include "support/workloads.h"

#ifdef LW_TEST_THREADS
#include "support/thread_pool.h"
#endif
#ifdef LW_TEST_PTHREADPOOL
#include <pthreadpool.h>
#endif
#ifdef LW_TEST_POSIX
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace lwtest {
namespace {

// The most tasks that a run hands at once to an executor of eight threads.
size_t TasksForked(lw_operator* op, lw_threading threading) {
  size_t tasks = 0;
  const auto count_and_run = [](void* user, void (*task)(void*, size_t), void* argument, size_t n) {
    *static_cast<size_t*>(user) = std::max(*static_cast<size_t*>(user), n);
    for (size_t i = 0; i < n; i++) task(argument, i);
  };
  const lw_context context = {nullptr, {count_and_run, &tasks, 8}, threading, nullptr};
  Require(lw_run(op, &context));
  return tasks;
}

TEST(Threading, AddingAFewElementsNeverForks) {
  const Tensor x = Tensor(kF32, {256}).Fill(1);
  const Tensor y = Like(x);
  const Operator add = Create(BinaryConfig(LW_ADD));
  Require(lw_setup_binary(add.get(), x.in(), x.in(), y.out()));
  for (int run = 0; run < 1000; run++) ASSERT_EQ(TasksForked(add.get(), LW_THREADING_AUTO), 0U);
}

TEST(Threading, TwoLongChannelsKeepMoreThreadsBusyUnlessForbidden) {
  for (const Shape& shape : {Shape{1, 2, 1 << 16}, Shape{1 << 16, 2}}) {
    if (!Sampled()) continue;
    for (const Workload& workload : Workloads(Tensor(kF32, shape).Fill(1))) {
      const Operator op = workload.Bind();
      EXPECT_GE(TasksForked(op.get(), LW_THREADING_ALWAYS), 4U) << workload.name;
      EXPECT_EQ(TasksForked(op.get(), LW_THREADING_NEVER), 0U) << workload.name;
    }
  }
}

TEST(Threading, AnyThreadCountGivesTheSameBits) {
  for (const size_t threads : {1, 2, 3, 64, 1000}) {
    EXPECT_TRUE(RightInRandomScenes(40, AnyCase, SplitContext(threads))) << threads;
  }
}

TEST(Threading, ContradictoryContextsAreRefused) {
  const Tensor x = Vector({-1});
  const lw_unary_config config = UnaryConfig(Function(LW_RELU));
  lw_context both = SplitContext(2);
  both.pool = reinterpret_cast<struct pthreadpool*>(&both);
  EXPECT_TRUE(Refused(lw_unary(&config, x.in(), x.out(), &both), LW_ERROR_ARGUMENT));
  EXPECT_TRUE(Holds(x, {-1}));
}

#ifdef LW_TEST_THREADS

// Calls the test with each kind of real thread pool.
void OnEachPool(const std::function<void(const lw_context&)>& test) {
  ThreadPool executor(3);
  test(executor.context());
#ifdef LW_TEST_PTHREADPOOL
  pthreadpool_t pool = pthreadpool_create(2);
  test({pool, {}, LW_THREADING_ALWAYS, nullptr});
  pthreadpool_destroy(pool);
#endif
}

TEST(Threading, RealThreadsGiveTheSameBits) {
  OnEachPool([](lw_context context) {
    EXPECT_TRUE(RightInRandomScenes(30, AnyCase, context));
    context.threading = LW_THREADING_AUTO;
    EXPECT_TRUE(RightInRandomScenes(30, AnyCase, context));
  });
}

// Automatic threading learns from its runs, and tries the other choice now and then.
TEST(Threading, EveryAutomaticRunComputesExactlyOnce) {
  const int runs = Scaled(300);
  const Tensor one = Vector({1});
  const lw_binary_config config = BinaryConfig(LW_ADD);
  OnEachPool([&](lw_context context) {
    context.threading = LW_THREADING_AUTO;
    for (const size_t count : {30000, 300000}) {
      const Tensor total = Vector(Values(count));
      const Operator add = Create(config);
      Require(lw_setup_binary(add.get(), total.in(), one.in(), total.out()));
      for (int run = 0; run < runs; run++) {
        Require(lw_run(add.get(), &context));
        Require(lw_binary(&config, total.in(), one.in(), total.out(), &context));
      }
      EXPECT_TRUE(HoldsAbout(total, Values(count, 2 * runs), 0));
    }
  });
}

TEST(Threading, ManyOperatorsShareOnePool) {
  const Tensor x = Tensor(kF32, {30, 5, 200}).Fill(1);
  const std::vector<Workload> own[] = {Workloads(x), Workloads(x), Workloads(x)};
  OnEachPool([&](const lw_context& shared) {
    ThreadPool(std::size(own)).ForEach(std::size(own), [&](size_t client) {
      lw_context context = shared;
      if (client == 0) context.threading = LW_THREADING_AUTO;
      for (const Workload& workload : own[client]) {
        const Operator op = workload.Bind();
        Require(lw_run(op.get(), nullptr));
        const Bits alone = workload.result.ReadBits();
        Require(lw_run(op.get(), &context));
        EXPECT_TRUE(workload.result.ReadBits() == alone) << workload.name;
      }
    });
  });
}

TEST(Threading, EachThreadHasItsOwnLastError) {
  Operator op;
  Create(UnaryConfig({LW_CLAMP, 12.5F, 0}), op);
  ThreadPool(1).ForEach(1, [&](size_t) {
    EXPECT_NE(lw_last_error(), nullptr);
    EXPECT_TRUE(
        Refused(Create(UnaryConfig({LW_CLAMP, 37.5F, 0}), op), LW_ERROR_ARGUMENT, {"37.5"}));
  });
  EXPECT_TRUE(Refused(LW_ERROR_ARGUMENT, LW_ERROR_ARGUMENT, {"12.5"}));
}

#if defined(__x86_64__) || defined(__aarch64__) || defined(__arm__)

void FlushToZero(bool on) {
#ifdef __x86_64__
  constexpr unsigned kFlushBits = 0x8040;
  _mm_setcsr(on ? _mm_getcsr() | kFlushBits : _mm_getcsr() & ~kFlushBits);
#elif defined(__arm__)
  __asm__ volatile("vmsr fpscr, %0" : : "r"(on ? 1U << 24 : 0));
#else
  __asm__ volatile("msr fpcr, %0" : : "r"(on ? UINT64_C(1) << 24 : 0));
#endif
}

bool FlushesToZero() {
  const volatile float smallest = 0x1p-149F;
  const volatile float twice = smallest + smallest;
  return twice == 0;
}

double UnflushedSum() { return FlushesSubnormals() ? 0 : 0x1p-139; }

// The sum of subnormal numbers, run while this thread is in the given mode.
Tensor SubnormalSum(const lw_context& context, bool flush) {
  const Tensor x = Vector(Values(50000, 0x1p-140));
  Tensor y = Like(x);
  const lw_binary_config add = BinaryConfig(LW_ADD);
  FlushToZero(flush);
  EXPECT_EQ(lw_binary(&add, x.in(), x.in(), y.out(), &context), LW_OK);
  EXPECT_EQ(FlushesToZero(), flush);
  FlushToZero(false);
  return y;
}

TEST(Threading, WorkersTakeTheCallersFlushToZeroMode) {
  OnEachPool([](const lw_context& context) {
    EXPECT_TRUE(HoldsAbout(SubnormalSum(context, true), Values(50000, 0), 0));
    EXPECT_TRUE(HoldsAbout(SubnormalSum(context, false), Values(50000, UnflushedSum()), 0));
  });
}

TEST(Threading, WorkersGetTheirOwnModeBack) {
  ThreadPool pool(3);
  for (const bool flush : {false, true}) {
    pool.ForEach(3, [&](size_t) { FlushToZero(!flush); });
    const Values sum(50000, flush ? 0 : UnflushedSum());
    EXPECT_TRUE(HoldsAbout(SubnormalSum(pool.context(), flush), sum, 0));
    pool.ForEach(3, [&](size_t) { EXPECT_EQ(FlushesToZero(), !flush); });
  }
}

#endif
#endif
#ifdef LW_TEST_POSIX

void RunWorkloads(const Tensor& x, const lw_context& context) {
  for (const Workload& workload : Workloads(x)) Require(lw_run(workload.Bind().get(), &context));
}

// An overflow ends the program at the guard pages.
TEST(Threading, EverythingFitsA128KiBStack) {
  const auto work = [](void*) -> void* {
    for (const Tensor& x : {Tensor(kF32, {700, 3}), Tensor(kBf16, {9, 5, 300}, {1, 9, 50})}) {
      RunWorkloads(x.Fill(1), SplitContext(3));
    }
    EXPECT_TRUE(RightInRandomScenes(100, AnyCase));
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, size_t{128} << 10), 0);
  ASSERT_EQ(pthread_attr_setguardsize(&attributes, size_t{1} << 20), 0);
  ASSERT_EQ(pthread_create(&thread, &attributes, work, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Threading, AForkedChildRunsAloneOrOnANewPool) {
  const Tensor x = Tensor(kF32, {20, 3, 100}).Fill(1);
  OnEachPool([&](const lw_context& context) { RunWorkloads(x, context); });
  const pid_t child = fork();
  if (child == 0) {
    RunWorkloads(x, {});
    OnEachPool(
        [](const lw_context& context) { EXPECT_TRUE(RightInRandomScenes(5, AnyCase, context)); });
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

#endif

}  // namespace
}  // namespace lwtest
