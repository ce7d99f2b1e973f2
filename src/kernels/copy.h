// Copies between any two strided planes.
#ifndef LW_KERNELS_COPY_H
#define LW_KERNELS_COPY_H

#include "base/integers.h"
#include "targets/target.h"

LW_INLINE char* element(lw_plane plane, size_t row, size_t column) {
  return plane.data + (ptrdiff_t)row * plane.pitch + (ptrdiff_t)column * plane.step;
}

LW_INLINE lw_plane transposed(lw_plane plane) {
  return (lw_plane){plane.data, plane.pitch, plane.step};
}

LW_INLINE void copy_elements(lw_plane to, lw_plane from, size_t rows, size_t columns, size_t size) {
  for (size_t row = 0; row < rows; row++) {
    LW_UNROLL_BY(4)
    for (size_t column = 0; column < columns; column++) {
      memcpy(element(to, row, column), element(from, row, column), size);
    }
  }
}

// Rows of adjacent 4-byte elements, which may run backwards.
LW_INLINE void copy_rows(lw_plane to, lw_plane from, size_t rows, size_t columns, bool reverses) {
  for (size_t column = 0; column < columns; column += LW_LANES) {
    const size_t n = lw_min(columns - column, LW_LANES);
    const vf last = v_splat((float)(int)(n - 1));
    const vi backwards = v_to_int(v_at_least(v_sub(last, v_iota()), v_splat(0)));
    const size_t to_column = to.step < 0 ? column + n - 1 : column;
    const size_t from_column = from.step < 0 ? column + n - 1 : column;
    for (size_t row = 0; row < rows; row++) {
      const vf x = v_load_partial((const float*)element(from, row, from_column), n);
      v_store_partial((float*)element(to, row, to_column), reverses ? v_permute(x, backwards) : x,
                      n);
    }
  }
}

LW_INLINE void transpose_block(lw_plane to, lw_plane from, size_t rows, size_t columns,
                               bool whole) {
  vf block[LW_LANES];
  LW_UNROLL
  for (size_t i = 0; i < LW_LANES; i++) {
    if (whole) {
      block[i] = v_load((const float*)element(from, 0, i));
    } else {
      block[i] = i < columns ? v_load_partial((const float*)element(from, 0, i), rows) : v_splat(0);
    }
  }
  v_transpose(block);
  LW_UNROLL
  for (size_t i = 0; i < LW_LANES; i++) {
    if (whole) {
      v_store((float*)element(to, i, 0), block[i]);
    } else if (i < rows) {
      v_store_partial((float*)element(to, i, 0), block[i], columns);
    }
  }
}

// `to` is dense along its rows and `from` down its columns.
static void transpose(lw_plane to, lw_plane from, size_t rows, size_t columns) {
  for (size_t column = 0; column < columns; column += LW_LANES) {
    for (size_t row = 0; row < rows; row += LW_LANES) {
      const lw_plane to_block = {element(to, row, column), to.step, to.pitch};
      const lw_plane from_block = {element(from, row, column), from.step, from.pitch};
      if (rows - row >= LW_LANES && columns - column >= LW_LANES) {
        transpose_block(to_block, from_block, LW_LANES, LW_LANES, true);
      } else {
        transpose_block(to_block, from_block, lw_min(rows - row, LW_LANES),
                        lw_min(columns - column, LW_LANES), false);
      }
    }
  }
}

static void copy(const lw_plane* destination, const lw_plane* source, size_t rows, size_t columns,
                 size_t size) {
  const lw_plane to = *destination;
  const lw_plane from = *source;
  const ptrdiff_t unit = (ptrdiff_t)size;
  const bool in_vectors = size == sizeof(float) && LW_LANES > 1;
  const bool fills_blocks = in_vectors && 4 * lw_min(rows, columns) >= LW_LANES;
  if (to.step == unit && from.step == unit && (!in_vectors || columns > (size_t)4 * LW_LANES)) {
    for (size_t row = 0; row < rows; row++) {
      memcpy(element(to, row, 0), element(from, row, 0), columns * size);
    }
  } else if (in_vectors && lw_magnitude(to.step) == size && lw_magnitude(from.step) == size) {
    copy_rows(to, from, rows, columns, to.step != from.step);
  } else if (fills_blocks && to.step == unit && from.pitch == unit) {
    transpose(to, from, rows, columns);
  } else if (fills_blocks && to.pitch == unit && from.step == unit) {
    transpose(transposed(to), transposed(from), columns, rows);
  } else {
    const bool down = rows > columns;  // the longer loop goes inside
    const lw_plane long_to = down ? transposed(to) : to;
    const lw_plane long_from = down ? transposed(from) : from;
    const size_t outer = lw_min(rows, columns);
    const size_t inner = lw_max(rows, columns);
    switch (size) {
      case 1: copy_elements(long_to, long_from, outer, inner, 1); break;
      case 2: copy_elements(long_to, long_from, outer, inner, 2); break;
      default: copy_elements(long_to, long_from, outer, inner, 4);
    }
  }
}

#endif
