// A caller's tensor, validated and measured.
#ifndef LW_PLAN_VIEW_H
#define LW_PLAN_VIEW_H

#include "lanewise.h"

typedef struct lw_view {
  const char* name;  // for messages
  char* data;        // NULL: only the shape is known
  size_t rank;
  const int64_t* shape;
  const int64_t* strides;  // NULL: dense
  size_t element_size;
  size_t count;
  ptrdiff_t low, high;  // its bytes lie in [data + low, data + high)
} lw_view;

static inline lw_input lw_as_input(lw_output tensor) {
  const lw_input input = {tensor.data, tensor.rank, tensor.shape, tensor.strides};
  return input;
}

// Checks the rank and shape, and leaves a view with no data.
lw_status lw_view_shape(lw_view* view, const char* name, lw_input tensor, size_t element_size);

// Also checks the pointer and strides.
lw_status lw_view_tensor(lw_view* view, const char* name, lw_input tensor, size_t element_size);

// The byte stride of each of `rank` dimensions, innermost first and `pitch` entries apart; zero
// where the view has one element or no such dimension.
void lw_view_strides(const lw_view* view, size_t rank, ptrdiff_t* strides, size_t pitch);

lw_status lw_check_same_shape(const lw_view* view, const lw_view* model);

// Checks that the inputs broadcast together to exactly the shape of `result`.
lw_status lw_check_broadcast(const lw_view* inputs, size_t count, const lw_view* result);

#endif
