// Two strided views share a byte when a sum of bounded multiples of their strides hits a target.
// That is a knapsack problem in general, so the search has a budget, and a view that it cannot
// clear within the budget is refused. Slices of one dense array take a few steps.
#include "plan/overlap.h"

#include "base/error.h"
#include "base/integers.h"

enum { SEARCH_BUDGET = 1 << 18 };

typedef struct term {
  uint64_t stride, most;  // stride * x, for x in [0, most]
  uint64_t reach, gcd;    // of this term and all the smaller ones
} term;

typedef struct knapsack {
  term terms[2 * LW_MAX_RANK];  // by rising stride
  size_t count;
  uint64_t slack;  // a sum may fall short of the target by this much
  long budget;
} knapsack;

static void add_term(knapsack* k, uint64_t stride, uint64_t most) {
  size_t i = k->count++;
  for (; i > 0 && k->terms[i - 1].stride > stride; i--) k->terms[i] = k->terms[i - 1];
  k->terms[i] = (term){.stride = stride, .most = most};
}

static void add_view(knapsack* k, const lw_view* view) {
  ptrdiff_t strides[LW_MAX_RANK];
  lw_view_strides(view, view->rank, strides, 1);
  for (size_t i = 0; i < view->rank; i++) {
    const int64_t size = view->shape[view->rank - 1 - i];
    if (size > 1) add_term(k, lw_magnitude(strides[i]), (uint64_t)size - 1);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as there are terms
static bool search(knapsack* k, size_t count, uint64_t target) {
  if (target <= k->slack || --k->budget < 0) return true;
  if (count == 0) return false;
  const term* top = &k->terms[count - 1];
  if (target - k->slack > top->reach || target % top->gcd > k->slack) return false;
  const uint64_t rest = top->reach - top->stride * top->most + k->slack;
  uint64_t x = target / top->stride < top->most ? target / top->stride : top->most;
  for (; target - x * top->stride <= rest; x--) {
    if (search(k, count - 1, target - x * top->stride)) return true;
    if (x == 0) break;
  }
  return false;
}

static bool may_reach(knapsack* k, uint64_t target) {
  size_t count = 0;
  for (size_t i = 0; i < k->count; i++) {
    const term next = k->terms[i];
    if (next.stride == 0 || next.most == 0) continue;
    term* last = count > 0 ? &k->terms[count - 1] : NULL;
    const uint64_t reach = next.stride * next.most;
    // Two terms whose sums leave no gaps are one longer term.
    if (last && next.stride % last->stride == 0 && next.stride / last->stride <= last->most + 1) {
      last->most += reach / last->stride;
      last->reach += reach;
    } else {
      k->terms[count++] = (term){next.stride, next.most, reach + (last ? last->reach : 0),
                                 lw_gcd(next.stride, last ? last->gcd : 0)};
    }
  }
  return search(k, count, target);
}

static bool may_overlap(const lw_view* a, const lw_view* b) {
  knapsack k = {.slack = a->element_size + b->element_size - 2, .budget = SEARCH_BUDGET};
  add_view(&k, a);
  add_view(&k, b);
  // Counting up from a's first byte and down from b's last must meet.
  const uintptr_t first = (uintptr_t)a->data + (uintptr_t)a->low;
  return may_reach(&k, (uintptr_t)b->data + (uintptr_t)b->high - 1 - first);
}

static bool may_overlap_itself(const lw_view* view) {
  knapsack dims;
  dims.count = 0;
  add_view(&dims, view);
  uint64_t below = 0;
  for (size_t i = 0; i < dims.count; i++) {
    const term dim = dims.terms[i];
    if (dim.stride == 0) return true;
    if (dim.stride <= below) {  // can steps in this dimension equal steps in the smaller ones?
      knapsack k = {.budget = SEARCH_BUDGET / LW_MAX_RANK};
      add_term(&k, dim.stride, dim.most - 1);
      for (size_t j = 0; j < i; j++) add_term(&k, dims.terms[j].stride, 2 * dims.terms[j].most);
      if (may_reach(&k, below - dim.stride)) return true;
    }
    below += dim.stride * dim.most;
  }
  return false;
}

bool lw_same_elements(const lw_view* a, const lw_view* b) {
  if (a->data != b->data || a->element_size != b->element_size || a->count != b->count) {
    return false;
  }
  const size_t rank = lw_min(a->rank, b->rank);
  ptrdiff_t strides[LW_MAX_RANK][2];
  lw_view_strides(a, rank, &strides[0][0], 2);
  lw_view_strides(b, rank, &strides[0][1], 2);
  for (size_t i = 0; i < rank; i++) {
    if (a->shape[a->rank - 1 - i] != b->shape[b->rank - 1 - i]) return false;
    if (strides[i][0] != strides[i][1]) return false;
  }
  return true;
}

static const char* strides_text(const lw_view* view) {
  return view->strides != NULL ? lw_list_text(view->rank, view->strides) : "dense";
}

lw_status lw_check_overlaps(const lw_view* views, size_t first_output, size_t count) {
  for (const lw_view* output = views + first_output; output < views + count; output++) {
    if (output->data == NULL) continue;
    LW_REQUIRE(output->strides == NULL || !may_overlap_itself(output), LW_ERROR_OVERLAP,
               "%s (shape %s, strides %s) overlaps itself", output->name,
               lw_list_text(output->rank, output->shape), strides_text(output));
    for (const lw_view* other = views; other < output; other++) {
      if (other->data == NULL ||
          !lw_ranges_meet((uintptr_t)other->data, other->low, other->high, (uintptr_t)output->data,
                          output->low, output->high)) {
        continue;
      }
      if (other < views + first_output && lw_same_elements(other, output)) continue;
      LW_REQUIRE(!may_overlap(other, output), LW_ERROR_OVERLAP,
                 "%s (at %p, shape %s, strides %s) overlaps %s (at %p, shape %s, strides %s)",
                 output->name, (void*)output->data, lw_list_text(output->rank, output->shape),
                 strides_text(output), other->name, (void*)other->data,
                 lw_list_text(other->rank, other->shape), strides_text(other));
    }
  }
  return LW_OK;
}
