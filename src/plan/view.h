// A caller's tensor, validated and measured.
#ifndef LW_PLAN_VIEW_H
#define LW_PLAN_VIEW_H

#include "plan/format.h"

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

static inline bool lw_is_given(lw_input tensor) {
  return tensor.data != NULL || tensor.rank != 0 || tensor.shape != NULL;
}

// Checks the rank and shape, and leaves a view with no data.
lw_status lw_view_shape(lw_view* view, const char* name, lw_input tensor, size_t element_size);

// Also checks the pointer and strides.
lw_status lw_view_tensor(lw_view* view, const char* name, lw_input tensor, size_t element_size);

lw_status lw_view_tensors(lw_view* views, const char* const* names, const lw_input* tensors,
                          const lw_format* formats, size_t count);

// A tensor that must have the model's shape and type.
lw_status lw_view_like(lw_view* view, const char* name, lw_input tensor, const lw_view* model);

// The same for an optional one. One that is absent has no name and no data.
static inline lw_status lw_view_like_if(bool is_present, lw_view* view, const char* name,
                                        lw_input tensor, const lw_view* model) {
  if (is_present) return lw_view_like(view, name, tensor, model);
  view->name = NULL;
  view->data = NULL;
  return LW_OK;
}

// Whether a zero stride shows some element more than once.
static inline bool lw_has_repeats(const lw_view* view) {
  for (size_t i = 0; view->strides != NULL && i < view->rank; i++) {
    if (view->strides[i] == 0 && view->shape[i] > 1) return true;
  }
  return false;
}

// The byte stride of each of `rank` dimensions, innermost first and `pitch` entries apart; zero
// where the view has one element or no such dimension.
void lw_view_strides(const lw_view* view, size_t rank, ptrdiff_t* strides, size_t pitch);

// Checks that the inputs broadcast together to exactly the shape of `result`.
lw_status lw_check_broadcast(const lw_view* inputs, size_t count, const lw_view* result);

#endif
