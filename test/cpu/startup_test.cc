// The library initialises once per process, so each test here runs in a child of a program that
// never calls it.
#include <sys/resource.h>

#include "support/allocator.h"
#include "support/suite.h"
#include "support/thread_pool.h"

namespace lwtest {
namespace {

// The child must also print nothing.
void InNewProcess(void (*test)()) {
  EXPECT_EXIT(
      {
        test();
        const testing::TestResult& result =
            *testing::UnitTest::GetInstance()->current_test_info()->result();
        for (int i = 0; i < result.total_part_count(); i++)
          std::cerr << result.GetTestPartResult(i);
        _exit(0);
      },
      testing::ExitedWithCode(0), "^$");
}

bool Adds() { return Holds(Binary(LW_ADD, Vector({1, 2}), Vector({3})), {4, 5}); }

TEST(Startup, TheFirstOperatorInitialises) {
  InNewProcess([] {
    EXPECT_TRUE(Adds());
    const lw_options options = {"scalar", nullptr, nullptr, nullptr};
    EXPECT_TRUE(Refused(lw_initialize(&options), LW_ERROR_STATE));
    EXPECT_EQ(lw_initialize(nullptr), LW_OK);
  });
}

TEST(Startup, TheEnvironmentCapsTheIsa) {
  InNewProcess([] {
    setenv("LANEWISE_ISA", "scalar", 1);
    EXPECT_STREQ(lw_isa_name(), "scalar");
  });
}

TEST(Startup, OptionsComeBeforeTheEnvironment) {
  InNewProcess([] {
    setenv("LANEWISE_ISA", "abacus", 1);
    const lw_options options = {"scalar", nullptr, nullptr, nullptr};
    EXPECT_EQ(lw_initialize(&options), LW_OK);
    EXPECT_STREQ(lw_isa_name(), "scalar");
  });
}

TEST(Startup, AnUnknownIsaIsAnError) {
  InNewProcess([] {
    setenv("LANEWISE_ISA", "abacus", 1);
    Operator op;
    EXPECT_TRUE(Refused(lw_initialize(nullptr), LW_ERROR_ARGUMENT, {"abacus"}));
    EXPECT_TRUE(Refused(Create(BinaryConfig(LW_ADD), op), LW_ERROR_ARGUMENT, {"abacus"}));
    EXPECT_NE(lw_isa_name(), nullptr);
  });
}

TEST(Startup, RefusedOptionsCanBeCorrected) {
  InNewProcess([] {
    lw_options half = Allocator::Get().options();
    half.release = nullptr;
    EXPECT_TRUE(Refused(lw_initialize(&half), LW_ERROR_ARGUMENT, {"release"}));
    const lw_options whole = Allocator::Get().options();
    EXPECT_EQ(lw_initialize(&whole), LW_OK);
    EXPECT_TRUE(Adds());
    EXPECT_GT(Allocator::Get().calls(), 0U);
  });
}

TEST(Startup, ConcurrentFirstCalls) {
  InNewProcess([] {
    const char* names[8] = {};
    ThreadPool(8).ForEach(8, [&](size_t i) {
      EXPECT_TRUE(i % 2 == 0 ? Adds() : lw_initialize(nullptr) == LW_OK);
      names[i] = lw_isa_name();
    });
    for (const char* name : names) EXPECT_STREQ(name, lw_isa_name());
  });
}

TEST(Startup, WorksWhereNeitherSysNorProcCanBeRead) {
  EXPECT_EXIT(
      {
        const rlimit no_files = {};
        setrlimit(RLIMIT_NOFILE, &no_files);
        _exit(Adds() && RightInRandomScenes(20, AnyCase) ? 0 : 1);
      },
      testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace lwtest
