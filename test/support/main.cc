#include <cstdio>
#include <cstdlib>

#include "support/allocator.h"
#include "support/suite.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  lwtest::Allocator& allocator = lwtest::Allocator::Get();
  const lw_options options = allocator.options();
  if (lw_initialize(&options) != LW_OK) {
    std::puts(lw_last_error());
    return EXIT_FAILURE;
  }
  std::printf("ISA: %s\n", lw_isa_name());

  // LANEWISE_ISA is only a cap: a lower ISA means that this processor lacks the one to test.
  const char* wanted = std::getenv("LANEWISE_ISA");
  constexpr int kSkipped = 77;
  if (wanted != nullptr && std::strcmp(wanted, lw_isa_name()) != 0) return kSkipped;

  const int result = RUN_ALL_TESTS();
  if (allocator.live_blocks() == 0) return result;
  std::printf("The library leaked %zu blocks\n", allocator.live_blocks());
  return EXIT_FAILURE;
}
