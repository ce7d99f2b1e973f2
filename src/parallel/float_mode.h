// A thread's flush-to-zero and rounding controls, without its exception flags.
#ifndef LW_PARALLEL_FLOAT_MODE_H
#define LW_PARALLEL_FLOAT_MODE_H

#include <stdint.h>

#include "base/compiler.h"

typedef uint32_t lw_float_mode;

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>

static inline lw_float_mode lw_get_float_mode(void) { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }
static inline void lw_set_float_mode(lw_float_mode mode) {
  _mm_setcsr(mode | (_mm_getcsr() & _MM_EXCEPT_MASK));
}
#elif defined(_M_ARM64) && !defined(__GNUC__) && !defined(__clang__)
#include <intrin.h>

static inline lw_float_mode lw_get_float_mode(void) {
  return (lw_float_mode)_ReadStatusReg(ARM64_FPCR);
}
static inline void lw_set_float_mode(lw_float_mode mode) { _WriteStatusReg(ARM64_FPCR, mode); }
#elif defined(__aarch64__)
static inline lw_float_mode lw_get_float_mode(void) {
  uint64_t fpcr;
  LW_ASM_READ("mrs %0, fpcr", fpcr);
  return (lw_float_mode)fpcr;
}
static inline void lw_set_float_mode(lw_float_mode mode) {
  LW_ASM_WRITE("msr fpcr, %0", (uint64_t)mode);
}
#elif defined(__arm__) && defined(__ARM_FP)
enum { LW_FPSCR_CONTROLS = 0x07c00000 };  // AHP, DN, FZ and RMode

static inline uint32_t lw_read_fpscr(void) {
  uint32_t fpscr;
  LW_ASM_READ("vmrs %0, fpscr", fpscr);
  return fpscr;
}
static inline lw_float_mode lw_get_float_mode(void) { return lw_read_fpscr() & LW_FPSCR_CONTROLS; }
static inline void lw_set_float_mode(lw_float_mode mode) {
  LW_ASM_WRITE("vmsr fpscr, %0", mode | (lw_read_fpscr() & ~LW_FPSCR_CONTROLS));
}
#else  // WebAssembly has one fixed mode
static inline lw_float_mode lw_get_float_mode(void) { return 0; }
static inline void lw_set_float_mode(lw_float_mode mode) { (void)mode; }
#endif

#endif
