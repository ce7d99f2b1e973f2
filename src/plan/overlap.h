// Whether views share memory.
#ifndef LW_PLAN_OVERLAP_H
#define LW_PLAN_OVERLAP_H

#include "plan/view.h"

// Whether the address ranges of two views meet at all.
static inline bool lw_ranges_meet(uintptr_t a, ptrdiff_t a_low, ptrdiff_t a_high, uintptr_t b,
                                  ptrdiff_t b_low, ptrdiff_t b_high) {
  return a + (uintptr_t)a_low < b + (uintptr_t)b_high &&
         b + (uintptr_t)b_low < a + (uintptr_t)a_high;
}

// Whether both have every element at the same address.
bool lw_same_elements(const lw_view* a, const lw_view* b);

// `views` holds inputs, then outputs from `first_output` on. Refuses an output that overlaps
// itself, another output or part of an input. Views with no data are passed over.
lw_status lw_check_overlaps(const lw_view* views, size_t first_output, size_t count);

#endif
