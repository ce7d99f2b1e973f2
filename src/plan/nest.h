// A loop nest: the fewest dimensions that walk several broadcast views together.
#ifndef LW_PLAN_NEST_H
#define LW_PLAN_NEST_H

#include "plan/view.h"

enum {
  LW_MAX_TENSORS = LW_CHAIN_MAX_INPUTS + LW_CHAIN_MAX_OUTPUTS,
  LW_NEST_RANK = LW_MAX_RANK + 1,
};

// Dimension 0 is the innermost. Dimension `rank` has size 1 and zero strides, so that whatever
// dimension forms a tile's columns, there is another for its rows.
typedef struct lw_nest {
  size_t rank;  // at least 1
  size_t tensors;
  size_t count;  // of elements; with none, nothing else is set
  char* data[LW_MAX_TENSORS];
  size_t size[LW_NEST_RANK];
  ptrdiff_t stride[LW_NEST_RANK][LW_MAX_TENSORS];  // in bytes; zero where a tensor is broadcast
} lw_nest;

// Every view must broadcast to the shape of views[lead], whose memory order the nest follows.
void lw_build_nest(lw_nest* nest, const lw_view* const* views, size_t tensors, size_t lead);

// Moves dimension `from` inwards to position `to`.
void lw_move_dimension(lw_nest* nest, size_t from, size_t to);

#endif
