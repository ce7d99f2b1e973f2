// Cuts a nest into tiles of rows and columns, so that kernels see long rows of adjacent elements.
//
// A tile's columns are the dimensions below `inner`, whole, and a span of dimension `inner`. Its
// rows are either further spans of that dimension or a part of the next one. A tensor that is
// neither adjacent nor constant along the columns is staged: it passes through an L1 buffer.
// Nothing here depends on addresses or threads, so neither do the sums.
#ifndef LW_PLAN_TILING_H
#define LW_PLAN_TILING_H

#include "plan/program.h"

enum {
  LW_ARENA_FLOATS = 10 << 10,  // all of one thread's buffers, on its stack
  LW_BUFFER_PADDING = 48,      // floats past a buffer's end that layout kernels may touch
  LW_MAX_KEPT = 1024,          // sums of one kind in a group
  LW_ROWS_AT_ONCE = 4,         // that share one load of per-column coefficients and sums
  LW_SUM_RUN = 32,             // additions to one f32 before it goes into a wider sum
};

typedef struct lw_tiling {
  size_t inner;
  size_t width;  // elements in one step of dimension `inner`
  size_t chunk;  // the longest span in one row
  bool chunks_are_rows;
  size_t period;    // as in lw_step: three or four vectors, and at most half a row
  bool transposes;  // some tensor is adjacent down the rows
  // Masks of tensors:
  unsigned adjacent;  // dense along the columns
  unsigned scalars;   // given to kernels as one value per row
  unsigned staged;
  unsigned one_row;  // staged, but for one row of columns only
  unsigned per_channel, sums;
  ptrdiff_t pitch[LW_MAX_TENSORS];  // bytes between a tensor's rows
  size_t capacity;                  // floats in each other buffer

  // Tiles are numbered by an odometer over `axes` dimensions, the fastest first.
  size_t step[LW_NEST_RANK];  // by dimension
  size_t axes;
  struct {
    size_t dimension, steps;
  } axis[LW_NEST_RANK];
  size_t tiles;
  size_t run;  // how many neighbours on the fastest axis may be taken as one tile

  // With sums: a group is the consecutive tiles that add to the same `kept` sums (fewer at an
  // edge).
  size_t groups, tiles_per_group, kept;
  size_t slices;  // parts of a group that are summed apart, to share it between threads
} lw_tiling;

// First stage: picks the columns, and the tensors that could be scalars. May reorder the nest.
void lw_choose_columns(lw_tiling* tiling, lw_nest* nest, const lw_program* program, size_t lanes);

// Second stage, once `scalars` is final. `converted` tensors are staged whatever their layout.
void lw_cut_tiles(lw_tiling* tiling, const lw_nest* nest, const lw_program* program, size_t lanes,
                  unsigned converted);

// The index, in each dimension, of a tile's first element.
void lw_locate_tile(const lw_tiling* tiling, const lw_nest* nest, size_t tile, size_t* position);

#endif
