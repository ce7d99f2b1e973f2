#include "plan/nest.h"

#include "base/integers.h"

void lw_move_dimension(lw_nest* nest, size_t from, size_t to) {
  for (size_t d = from; d > to; d--) {
    const size_t size = nest->size[d];
    nest->size[d] = nest->size[d - 1];
    nest->size[d - 1] = size;
    for (size_t t = 0; t < nest->tensors; t++) {
      const ptrdiff_t stride = nest->stride[d][t];
      nest->stride[d][t] = nest->stride[d - 1][t];
      nest->stride[d - 1][t] = stride;
    }
  }
}

// A dimension that every tensor walks backwards is walked forwards from its other end.
static void walk_forwards(lw_nest* nest, size_t d) {
  for (size_t t = 0; t < nest->tensors; t++) {
    if (nest->stride[d][t] > 0) return;
  }
  for (size_t t = 0; t < nest->tensors; t++) {
    nest->data[t] += nest->stride[d][t] * (ptrdiff_t)(nest->size[d] - 1);
    nest->stride[d][t] = -nest->stride[d][t];
  }
}

// Sorts by the lead's strides. A dimension along which the lead itself repeats stays put.
static void follow_memory_order(lw_nest* nest, size_t rank, size_t lead) {
  for (size_t d = 0; d < rank; d++) {
    if (nest->stride[d][lead] < 0) walk_forwards(nest, d);
    const uint64_t stride = lw_magnitude(nest->stride[d][lead]);
    size_t place = d;
    for (size_t before = d; stride != 0 && before-- > 0;) {
      if (lw_magnitude(nest->stride[before][lead]) > stride) place = before;
    }
    lw_move_dimension(nest, d, place);
  }
}

static bool continues(const lw_nest* nest, size_t inner, size_t outer) {
  for (size_t t = 0; t < nest->tensors; t++) {
    const size_t next = (size_t)nest->stride[inner][t] * nest->size[inner];
    if ((size_t)nest->stride[outer][t] != next) return false;
  }
  return true;
}

static void append_unit_dimension(lw_nest* nest, size_t d) {
  nest->size[d] = 1;
  for (size_t t = 0; t < nest->tensors; t++) nest->stride[d][t] = 0;
}

void lw_build_nest(lw_nest* nest, const lw_view* const* views, size_t tensors, size_t lead) {
  const lw_view* model = views[lead];
  nest->tensors = tensors;
  nest->count = model->count;
  if (nest->count == 0) return;
  for (size_t d = 0; d < model->rank; d++) {
    nest->size[d] = (size_t)model->shape[model->rank - 1 - d];
  }
  for (size_t t = 0; t < tensors; t++) {
    nest->data[t] = views[t]->data;
    lw_view_strides(views[t], model->rank, &nest->stride[0][t], LW_MAX_TENSORS);
  }
  if (model->strides != NULL) follow_memory_order(nest, model->rank, lead);

  size_t rank = 0;
  for (size_t d = 0; d < model->rank; d++) {
    if (nest->size[d] == 1) continue;
    if (rank > 0 && continues(nest, rank - 1, d)) {
      nest->size[rank - 1] *= nest->size[d];
      continue;
    }
    nest->size[rank] = nest->size[d];
    for (size_t t = 0; t < tensors; t++) nest->stride[rank][t] = nest->stride[d][t];
    rank++;
  }
  if (rank == 0) append_unit_dimension(nest, rank++);
  append_unit_dimension(nest, rank);
  nest->rank = rank;
}
