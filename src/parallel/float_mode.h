// A thread's flush-to-zero and rounding controls, without its exception flags.
#ifndef LW_PARALLEL_FLOAT_MODE_H
#define LW_PARALLEL_FLOAT_MODE_H

#include <stdint.h>

typedef uint32_t lw_float_mode;

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>

static inline lw_float_mode lw_get_float_mode(void) { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }
static inline void lw_set_float_mode(lw_float_mode mode) {
  _mm_setcsr(mode | (_mm_getcsr() & _MM_EXCEPT_MASK));
}
#else
static inline lw_float_mode lw_get_float_mode(void) { return 0; }
static inline void lw_set_float_mode(lw_float_mode mode) { (void)mode; }
#endif

#endif
