// Every construct that is not plain C11 lives here.
#ifndef LW_BASE_COMPILER_H
#define LW_BASE_COMPILER_H

#include <stdbool.h>
#include <stdint.h>

#define LW_PRAGMA(text) _Pragma(#text)

#if defined(__CUDACC__)
#define LW_INLINE static __device__ __forceinline__
#define LW_UNROLL LW_PRAGMA(unroll)
#elif defined(__clang__)
#define LW_INLINE static inline __attribute__((always_inline, unused))
// A loop that the vectoriser has touched is no longer unrolled, and keeps its arrays in memory.
#define LW_UNROLL LW_PRAGMA(clang loop unroll(full) vectorize(disable) interleave(disable))
#elif defined(__GNUC__)
#define LW_INLINE static inline __attribute__((always_inline, unused))
#define LW_UNROLL LW_PRAGMA(GCC unroll 16)
#else
#define LW_INLINE static __forceinline
#define LW_UNROLL
#endif

// A function in a header that few inputs reach, kept out of the loops that call it.
#if defined(__CUDACC__)
#define LW_RARE static __device__ __noinline__ __attribute__((unused))
#elif defined(__GNUC__)
#define LW_RARE static __attribute__((noinline, cold, unused))
#else
#define LW_RARE static __declspec(noinline)
#endif

// A small function for vector loops. gcc sees which registers it leaves alone, so they can share
// one copy; other compilers would spill their vectors around the call.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define LW_SHARED static __attribute__((noinline, unused))
#else
#define LW_SHARED LW_INLINE
#endif

#if defined(__GNUC__)
#define LW_NOINLINE __attribute__((noinline))
#define LW_UNROLL_BY(count) LW_PRAGMA(GCC unroll count)
#define LW_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LW_PREFETCH(address) \
  __builtin_prefetch((const void*)(address))  // NOLINT(performance-no-int-to-ptr)
#if defined(__clang__)
#define LW_COLD_PRINTF(string, first) __attribute__((cold, format(printf, string, first)))
#else  // to mingw's gcc, plain `printf` is Microsoft's old one
#define LW_COLD_PRINTF(string, first) __attribute__((cold, format(gnu_printf, string, first)))
#endif
#else
#define LW_NOINLINE __declspec(noinline)
#define LW_UNROLL_BY(count)
#define LW_LIKELY(condition) (condition)
#define LW_UNLIKELY(condition) (condition)
#define LW_PREFETCH(address) ((void)(address))
#define LW_COLD_PRINTF(string, first)
#endif

// One instruction that reads or writes a system register.
#define LW_ASM_READ(instruction, to) __asm__ volatile(instruction : "=r"(to))
#define LW_ASM_WRITE(instruction, from) __asm__ volatile(instruction : : "r"(from) : "memory")

// Hides where an x86 vector came from. clang would compare widened halves as halves, one at a time.
#if defined(__clang__)
#define LW_HIDE_ORIGIN(vector) __asm__("" : "+v"(vector))
#else
#define LW_HIDE_ORIGIN(vector) ((void)0)
#endif

// For ARMv7, gcc 12 compiles the intrinsics of ordered comparisons to scalar code.
#if defined(__arm__) && defined(__GNUC__) && !defined(__clang__)
#define LW_NEON_COMPARE(relation, mask, a, b) \
  __asm__("vc" #relation ".f32 %q0, %q1, %q2" : "=w"(mask) : "w"(a), "w"(b))
#else
#define LW_NEON_COMPARE(relation, mask, a, b) (mask) = vc##relation##q_f32(a, b)
#endif

// Before a loop whose arrays are either disjoint or exactly the same.
#if defined(__CUDACC__)
#define LW_INDEPENDENT_ITERATIONS
#elif defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"  // a hint, which a scalar build cannot follow
#define LW_INDEPENDENT_ITERATIONS LW_PRAGMA(clang loop vectorize(assume_safety))
#elif defined(__GNUC__)
#define LW_INDEPENDENT_ITERATIONS LW_PRAGMA(GCC ivdep)
#else
#define LW_INDEPENDENT_ITERATIONS
#endif

static inline bool lw_multiply_overflows(uint64_t a, uint64_t b, uint64_t* product) {
#if defined(__GNUC__) && !defined(__CUDACC__)
  return __builtin_mul_overflow(a, b, product);
#else
  *product = a * b;
  return a != 0 && *product / a != b;
#endif
}

#endif
