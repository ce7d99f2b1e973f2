#include "plan/view.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integers.h"

// Every byte offset within a tensor fits a ptrdiff_t.
#define MAX_BYTES ((uint64_t)PTRDIFF_MAX)

static const char* shape_text(const lw_view* view) { return lw_list_text(view->rank, view->shape); }

LW_INLINE lw_status view_shape(lw_view* view, const char* name, lw_input tensor,
                               size_t element_size) {
  LW_REQUIRE(tensor.rank <= LW_MAX_RANK, LW_ERROR_SHAPE, "%s: rank %zu is above the limit of %d",
             name, tensor.rank, LW_MAX_RANK);
  LW_REQUIRE(tensor.shape != NULL || tensor.rank == 0, LW_ERROR_ARGUMENT,
             "%s: shape is NULL with rank %zu", name, tensor.rank);
  *view = (lw_view){
      .name = name, .rank = tensor.rank, .shape = tensor.shape, .element_size = element_size};
  uint64_t count = 1;
  bool overflows = false;
  bool empty = false;
  for (size_t i = 0; i < tensor.rank; i++) {
    LW_REQUIRE(tensor.shape[i] >= 0, LW_ERROR_SHAPE, "%s: shape %s has a negative size", name,
               shape_text(view));
    overflows |= lw_multiply_overflows(count, (uint64_t)tensor.shape[i], &count);
    empty |= tensor.shape[i] == 0;
  }
  uint64_t bytes = 0;
  overflows |= lw_multiply_overflows(count, element_size, &bytes) || bytes > MAX_BYTES;
  LW_REQUIRE(empty || !overflows, LW_ERROR_SHAPE, "%s: shape %s overflows the address space", name,
             shape_text(view));
  view->count = (size_t)count;
  view->high = (ptrdiff_t)bytes;
  return LW_OK;
}

static lw_status measure_strides(lw_view* view) {
  uint64_t below = 0;
  uint64_t above = view->element_size;
  for (size_t i = 0; i < view->rank; i++) {
    const uint64_t last = (uint64_t)(view->shape[i] - 1) * view->element_size;
    uint64_t reach = 0;
    LW_REQUIRE(!lw_multiply_overflows(last, lw_magnitude(view->strides[i]), &reach) &&
                   reach <= MAX_BYTES - below - above,
               LW_ERROR_SHAPE, "%s: shape %s with strides %s overflows the address space",
               view->name, shape_text(view), lw_list_text(view->rank, view->strides));
    *(view->strides[i] < 0 ? &below : &above) += reach;
  }
  view->low = -(ptrdiff_t)below;
  view->high = (ptrdiff_t)above;
  return LW_OK;
}

LW_INLINE lw_status view_tensor(lw_view* view, const char* name, lw_input tensor,
                                size_t element_size) {
  LW_TRY(view_shape(view, name, tensor, element_size));
  if (view->count == 0) return LW_OK;
  LW_REQUIRE(tensor.data != NULL, LW_ERROR_ARGUMENT, "%s: data is NULL with shape %s", name,
             shape_text(view));
  LW_REQUIRE(((uintptr_t)tensor.data & (element_size - 1)) == 0, LW_ERROR_ARGUMENT,
             "%s: data %p is not aligned to its %zu-byte elements", name, tensor.data,
             element_size);
  view->data = (char*)tensor.data;
  view->strides = tensor.strides;
  return tensor.strides != NULL ? measure_strides(view) : LW_OK;
}

lw_status lw_view_shape(lw_view* view, const char* name, lw_input tensor, size_t element_size) {
  return view_shape(view, name, tensor, element_size);
}

lw_status lw_view_tensor(lw_view* view, const char* name, lw_input tensor, size_t element_size) {
  return view_tensor(view, name, tensor, element_size);
}

lw_status lw_view_tensors(lw_view* views, const char* const* names, const lw_input* tensors,
                          const lw_format* formats, size_t count) {
  for (size_t t = 0; t < count; t++) {
    LW_TRY(view_tensor(&views[t], names[t], tensors[t], lw_element_size(formats[t].dtype)));
  }
  return LW_OK;
}

// The size of the dimension that is `i` from the innermost, under NumPy's alignment.
static int64_t size_from_end(const lw_view* view, size_t i) {
  return i < view->rank ? view->shape[view->rank - 1 - i] : 1;
}

void lw_view_strides(const lw_view* view, size_t rank, ptrdiff_t* strides, size_t pitch) {
  const size_t own = lw_min(view->rank, rank);
  const int64_t* given = view->strides;
  const int64_t* shape = view->shape;
  const size_t last = view->rank - 1;
  const ptrdiff_t element_size = (ptrdiff_t)view->element_size;
  ptrdiff_t dense = element_size;
  for (size_t i = 0; i < own; i++) {
    const ptrdiff_t size = (ptrdiff_t)shape[last - i];
    if (given != NULL) {
      strides[i * pitch] = size == 1 ? 0 : (ptrdiff_t)given[last - i] * element_size;
    } else {
      strides[i * pitch] = size == 1 ? 0 : dense;
      dense *= size;
    }
  }
  for (size_t i = own; i < rank; i++) strides[i * pitch] = 0;
}

static bool has_shape(const lw_view* view, size_t rank, const int64_t* shape) {
  bool same = view->rank == rank;
  for (size_t i = 0; same && i < rank; i++) same = view->shape[i] == shape[i];
  return same;
}

lw_status lw_view_like(lw_view* view, const char* name, lw_input tensor, const lw_view* model) {
  LW_TRY(lw_view_tensor(view, name, tensor, model->element_size));
  LW_REQUIRE(has_shape(view, model->rank, model->shape), LW_ERROR_SHAPE,
             "%s has shape %s, but %s has shape %s", view->name, shape_text(view), model->name,
             shape_text(model));
  return LW_OK;
}

static lw_status broadcast(const lw_view* views, size_t count, size_t* rank, int64_t* shape) {
  *rank = 0;
  for (size_t v = 0; v < count; v++) *rank = lw_max(*rank, views[v].rank);
  for (size_t i = 0; i < *rank; i++) {
    const lw_view* widest = views;
    int64_t common = size_from_end(widest, i);
    for (const lw_view* view = views + 1; view < views + count; view++) {
      const int64_t size = size_from_end(view, i);
      if (size == 1 || size == common) continue;
      LW_REQUIRE(common == 1, LW_ERROR_SHAPE,
                 "%s with shape %s and %s with shape %s do not broadcast: %" PRId64
                 " against %" PRId64,
                 widest->name, shape_text(widest), view->name, shape_text(view), common, size);
      widest = view;
      common = size;
    }
    shape[*rank - 1 - i] = common;
  }
  return LW_OK;
}

lw_status lw_check_broadcast(const lw_view* inputs, size_t count, const lw_view* result) {
  size_t rank = 0;
  int64_t shape[LW_MAX_RANK];
  LW_TRY(broadcast(inputs, count, &rank, shape));
  LW_REQUIRE(has_shape(result, rank, shape), LW_ERROR_SHAPE, "%s has shape %s, but %s %s",
             result->name, shape_text(result),
             count > 1 ? "the inputs broadcast to" : "the input has shape",
             lw_list_text(rank, shape));
  return LW_OK;
}

lw_status lw_broadcast_shape(size_t a_rank, const int64_t* a_shape, size_t b_rank,
                             const int64_t* b_shape, int64_t* shape) {
  lw_view views[3];
  LW_TRY(lw_view_shape(&views[0], "a", (lw_input){.rank = a_rank, .shape = a_shape}, 1));
  LW_TRY(lw_view_shape(&views[1], "b", (lw_input){.rank = b_rank, .shape = b_shape}, 1));
  int64_t result[LW_MAX_RANK];
  lw_input both = {.shape = result};
  LW_TRY(broadcast(views, 2, &both.rank, result));
  LW_TRY(lw_view_shape(&views[2], "the result", both, 1));
  LW_REQUIRE(shape != NULL || both.rank == 0, LW_ERROR_ARGUMENT, "shape is NULL");
  for (size_t i = 0; i < both.rank; i++) shape[i] = result[i];
  return LW_OK;
}
