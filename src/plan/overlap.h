// Whether views share memory.
#ifndef LW_PLAN_OVERLAP_H
#define LW_PLAN_OVERLAP_H

#include "plan/view.h"

// Whether the address ranges that two views span meet at all.
static inline bool lw_ranges_meet(const lw_view* a, const lw_view* b) {
  const uintptr_t at = (uintptr_t)a->data;
  const uintptr_t bt = (uintptr_t)b->data;
  return at + (uintptr_t)a->low < bt + (uintptr_t)b->high &&
         bt + (uintptr_t)b->low < at + (uintptr_t)a->high;
}

// Whether both have every element at the same address.
bool lw_same_elements(const lw_view* a, const lw_view* b);

// `views` holds inputs, then outputs from `first_output` on. Refuses an output that overlaps itself,
// another output or part of an input. Views with no data are passed over.
lw_status lw_check_overlaps(const lw_view* views, size_t first_output, size_t count);

#endif
