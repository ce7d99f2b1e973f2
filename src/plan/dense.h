// The nest of the commonest call, in one pass over its shapes: planning a small operator takes
// longer than running it.
#ifndef LW_PLAN_DENSE_H
#define LW_PLAN_DENSE_H

#include "base/compiler.h"
#include "plan/nest.h"
#include "plan/overlap.h"

enum { LW_MOST_DENSE_INPUTS = 2, LW_MOST_DENSE_ELEMENTS = 1 << 24 };

// Describes dense, nonempty inputs and, after them, the one output that they broadcast to. Anything
// else, errors too, returns false and is left to the views and lw_build_nest.
// `inputs` is a constant.
LW_INLINE bool lw_nest_dense_tensors(lw_nest* nest, lw_view* views, const lw_input* tensors,
                                     const lw_format* formats, size_t inputs) {
  const lw_input* result = &tensors[inputs];
  size_t element_size[LW_MOST_DENSE_INPUTS + 1];
  size_t count[LW_MOST_DENSE_INPUTS + 1];
  if (result->rank > LW_MAX_RANK) return false;
  if (tensors[0].rank != result->rank && tensors[inputs - 1].rank != result->rank) return false;
  LW_UNROLL
  for (size_t t = 0; t <= inputs; t++) {
    const lw_input* tensor = &tensors[t];
    element_size[t] = lw_element_size(formats[t].dtype);
    count[t] = 1;
    if (tensor->rank > result->rank || (tensor->shape == NULL && tensor->rank > 0)) return false;
    if (tensor->data == NULL || ((uintptr_t)tensor->data & (element_size[t] - 1)) != 0)
      return false;
    nest->data[t] = (char*)tensor->data;
  }

  size_t rank = 0;
  unsigned inner_varying = 0;
  for (size_t i = 1; i <= result->rank; i++) {
    const uint64_t size = (uint64_t)result->shape[result->rank - i];
    if (size - 1 >= LW_MOST_DENSE_ELEMENTS || size * count[inputs] > LW_MOST_DENSE_ELEMENTS) {
      return false;
    }
    unsigned varying = 0;
    LW_UNROLL
    for (size_t t = 0; t <= inputs; t++) {
      const lw_input* tensor = &tensors[t];
      nest->stride[rank][t] = 0;
      if (i > tensor->rank || tensor->shape[tensor->rank - i] == 1) continue;
      if (tensor->shape[tensor->rank - i] != (int64_t)size) return false;
      if (tensor->strides != NULL && tensor->strides[tensor->rank - i] != (int64_t)count[t]) {
        return false;
      }
      nest->stride[rank][t] = (ptrdiff_t)(count[t] * element_size[t]);
      count[t] *= (size_t)size;
      varying |= 1U << t;
    }
    if (varying == 1U << inputs) return false;
    if (varying == 0) continue;
    if (varying != inner_varying) nest->size[rank++] = 1;
    nest->size[rank - 1] *= (size_t)size;
    inner_varying = varying;
  }
  if (rank == 0) return false;
  nest->rank = rank;
  nest->tensors = inputs + 1;
  nest->count = count[inputs];
  nest->size[rank] = 1;

  const ptrdiff_t result_bytes = (ptrdiff_t)(count[inputs] * element_size[inputs]);
  LW_UNROLL
  for (size_t t = 0; t <= inputs; t++) {
    const lw_input* tensor = &tensors[t];
    const ptrdiff_t bytes = (ptrdiff_t)(count[t] * element_size[t]);
    const bool is_result =
        tensor->data == result->data && count[t] == count[inputs] && bytes == result_bytes;
    if (!is_result && lw_ranges_meet((uintptr_t)tensor->data, 0, bytes, (uintptr_t)result->data, 0,
                                     result_bytes)) {
      return false;
    }
    nest->stride[rank][t] = 0;
    if (views == NULL) continue;
    views[t] = (lw_view){NULL,
                         nest->data[t],
                         tensor->rank,
                         tensor->shape,
                         tensor->strides,
                         element_size[t],
                         count[t],
                         0,
                         bytes};
  }
  return true;
}

#endif
