#include "support/guarded_memory.h"

#include "support/platform.h"

#ifdef LW_TEST_POSIX

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <new>

namespace lwtest {
namespace {

// Mapping pages costs more than a small test does, so small regions are used again.
constexpr size_t kLargestSpare = size_t{1} << 22;
std::mutex spare_mutex;
std::multimap<size_t, unsigned char*> spares;

size_t Page() { return sysconf(_SC_PAGESIZE); }

unsigned char* TakeRegion(size_t size) {
  const std::lock_guard lock(spare_mutex);
  if (const auto spare = spares.extract(size)) return spare.mapped();
  void* pages = mmap(nullptr, size + 2 * Page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  unsigned char* region = static_cast<unsigned char*>(pages) + Page();
  if (pages == MAP_FAILED || mprotect(region, size, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  return region;
}

void ReturnRegion(unsigned char* region, size_t size) {
  const std::lock_guard lock(spare_mutex);
  if (size <= kLargestSpare) {
    spares.emplace(size, region);
  } else {
    munmap(region - Page(), size + 2 * Page());
  }
}

}  // namespace

Memory AllocateGuarded(size_t bytes, Edge edge) {
  size_t size = Page();
  while (size < bytes) size += std::min(size, kLargestSpare);
  unsigned char* region = TakeRegion(size);
  return {edge == Edge::kStart ? region : region + size - bytes,
          [=](unsigned char*) { ReturnRegion(region, size); }};
}

}  // namespace lwtest

#else

lwtest::Memory lwtest::AllocateGuarded(size_t bytes, Edge /*edge*/) {
  return {new unsigned char[bytes], std::default_delete<unsigned char[]>()};
}

#endif
