// Integer arithmetic on sizes and strides.
#ifndef LW_BASE_INTEGERS_H
#define LW_BASE_INTEGERS_H

#include <stddef.h>
#include <stdint.h>

#define LW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t lw_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t lw_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t lw_clamp(size_t n, size_t low, size_t high) {
  return lw_min(lw_max(n, low), high);
}
static inline size_t lw_divide_up(size_t n, size_t by) { return (n + by - 1) / by; }
static inline size_t lw_round_up(size_t n, size_t multiple) {
  return lw_divide_up(n, multiple) * multiple;
}
static inline uint64_t lw_magnitude(int64_t n) { return n < 0 ? 0 - (uint64_t)n : (uint64_t)n; }

static inline size_t lw_count_bits(unsigned mask) {
  size_t count = 0;
  for (; mask != 0; mask &= mask - 1) count++;
  return count;
}

static inline uint64_t lw_gcd(uint64_t a, uint64_t b) {
  while (b != 0) {
    const uint64_t remainder = a % b;
    a = b;
    b = remainder;
  }
  return a;
}

// Where part `i` starts when `count` items are dealt into `parts` nearly equal ranges.
static inline size_t lw_part_start(size_t count, size_t parts, size_t i) {
  return count / parts * i + lw_min(i, count % parts);
}

#endif
