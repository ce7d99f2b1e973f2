// Copies between any two strided planes.
#ifndef LW_KERNELS_COPY_H
#define LW_KERNELS_COPY_H

#include "base/integers.h"
#include "kernels/broadcast.h"
#include "targets/target.h"

LW_INLINE char* element(lw_plane plane, size_t row, size_t column) {
  return plane.data + (ptrdiff_t)row * plane.pitch + (ptrdiff_t)column * plane.step;
}

LW_INLINE lw_plane transposed(lw_plane plane) {
  return (lw_plane){plane.data, plane.pitch, plane.step};
}

LW_INLINE void copy_elements(lw_plane to, lw_plane from, size_t rows, size_t columns, size_t size) {
  for (size_t row = 0; row < rows; row++) {
    char* next = element(to, row, 0);
    const char* source = element(from, row, 0);
    LW_UNROLL_BY(4)
    for (ptrdiff_t i = 0; i < (ptrdiff_t)columns; i++) {
      memcpy(next + i * to.step, source + i * from.step, size);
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

// Elements of any size travel in the lanes of a float vector.
LW_INLINE vf load_elements(const char* from, size_t size) {
  if (size == 1) return v_load_s8((const int8_t*)from);
  return size == 2 ? v_from_bits(vi_load_u16((const uint16_t*)from)) : v_load((const float*)from);
}

LW_INLINE void store_elements(char* to, vf x, size_t size) {
  if (size == 1) {
    v_store_s8((int8_t*)to, v_to_int(x));
  } else if (size == 2) {
    vi_store_s16((uint16_t*)to, vi_shift_right(vi_shift_left(v_bits(x), 16), 16));
  } else {
    v_store((float*)to, x);
  }
}

// `to` is dense along its rows and `from` down its columns; there are at least LW_LANES of both.
// The last blocks overlap their neighbours rather than be ragged.
LW_INLINE void transpose(lw_plane to, lw_plane from, size_t rows, size_t columns, size_t size) {
  for (size_t c = 0; c < columns; c += LW_LANES) {
    for (size_t r = 0; r < rows; r += LW_LANES) {
      const size_t row = lw_min(r, rows - LW_LANES);
      const size_t column = lw_min(c, columns - LW_LANES);
      const char* source = element(from, row, column);
      char* next = element(to, row, column);
      vf block[LW_LANES];
      LW_UNROLL
      for (size_t i = 0; i < LW_LANES; i++, source += from.step)
        block[i] = load_elements(source, size);
      v_transpose(block);
      LW_UNROLL
      for (size_t i = 0; i < LW_LANES; i++, next += to.pitch) store_elements(next, block[i], size);
    }
  }
}

// interleave() copies between a few separate rows of floats and the same rows interleaved, as an
// image's channels are. There are at least LW_LANES columns.
#if LW_HAS_INTERLEAVE
enum { MOST_INTERLEAVED = 3 };

LW_INLINE void move_records(lw_plane to, lw_plane from, size_t rows, size_t columns, bool splits) {
  to.step = (ptrdiff_t)((splits ? 1 : rows) * sizeof(float));
  from.step = (ptrdiff_t)((splits ? rows : 1) * sizeof(float));
  for (size_t c = 0; c < columns; c += LW_LANES) {
    const size_t column = lw_min(c, columns - LW_LANES);
    vf x[4];
    if (splits) v_load_interleaved((const float*)element(from, 0, column), rows, x);
    LW_UNROLL
    for (size_t row = 0; row < rows; row++) {
      if (splits) {
        v_store((float*)element(to, row, column), x[row]);
      } else {
        x[row] = v_load((const float*)element(from, row, column));
      }
    }
    if (!splits) v_store_interleaved((float*)element(to, 0, column), rows, x);
  }
}

static void interleave(lw_plane to, lw_plane from, size_t rows, size_t columns) {
  if (to.step == sizeof(float)) {
    rows == 2 ? move_records(to, from, 2, columns, true) : move_records(to, from, 3, columns, true);
  } else {
    rows == 2 ? move_records(to, from, 2, columns, false)
              : move_records(to, from, 3, columns, false);
  }
}
#else
enum { MOST_INTERLEAVED = 8 };

// Each output vector picks its lanes from `rows` permuted inputs.
static void interleave(lw_plane to, lw_plane from, size_t rows, size_t columns) {
  const bool splits = to.step == sizeof(float);
  vf source[MOST_INTERLEAVED];
  vi lane[MOST_INTERLEAVED];
  const vf count = v_splat((float)(int)rows);
  for (size_t out = 0; out < rows; out++) {
    const vf index = v_splat((float)(int)out);
    const vf place =
        splits ? v_fma(v_iota(), count, index) : v_fma(index, v_splat(LW_LANES), v_iota());
    const vf whole = quotient(place, splits ? LW_LANES : rows);
    const vf rest = v_fnma(whole, splits ? v_splat(LW_LANES) : count, place);
    source[out] = splits ? whole : rest;
    lane[out] = v_to_int(splits ? rest : whole);
  }
  const ptrdiff_t from_spacing = splits ? (ptrdiff_t)sizeof(vf) : from.pitch;
  const ptrdiff_t to_spacing = splits ? to.pitch : (ptrdiff_t)sizeof(vf);
  for (size_t c = 0; c < columns; c += LW_LANES) {
    const size_t column = lw_min(c, columns - LW_LANES);
    for (size_t out = 0; out < rows; out++) {
      const char* in = element(from, 0, column);
      vf x = v_permute(v_load((const float*)in), lane[out]);
      for (int i = 1; i < (int)rows; i++) {
        const vf next = v_load((const float*)(in + i * from_spacing));
        x = v_select(v_equal(source[out], v_splat((float)i)), v_permute(next, lane[out]), x);
      }
      v_store((float*)(element(to, 0, column) + (ptrdiff_t)out * to_spacing), x);
    }
  }
}
#endif

LW_INLINE bool is_interleaved(lw_plane plane, size_t rows) {
  return plane.pitch == sizeof(float) && plane.step == (ptrdiff_t)(rows * sizeof(float));
}

// Between adjacent floats and ones that are a few places apart, whose gaps must not be touched.
#if LW_HAS_MASKED_MOVES
enum { WIDEST_SPACING = 4 };

static void copy_spaced(lw_plane to, lw_plane from, size_t rows, size_t columns) {
  const bool gathers = to.step == sizeof(float);
  const size_t spacing = (size_t)(gathers ? from.step : to.step) / sizeof(float);
  const size_t count = lw_divide_up(LW_LANES, spacing);
  const vf apart = v_splat((float)(int)spacing);
  const vf index = quotient(v_iota(), spacing);
  const vm spaced = v_equal(v_mul(index, apart), v_iota());
  const vm adjacent = v_less(v_iota(), v_splat((float)(int)count));
  const vi lanes = v_to_int(gathers ? v_keep(adjacent, v_mul(v_iota(), apart)) : index);
  const vm loaded = gathers ? spaced : adjacent;
  const vm stored = gathers ? adjacent : spaced;
  for (size_t row = 0; row < rows; row++) {
    for (size_t c = 0; c < columns; c += count) {
      const size_t column = lw_min(c, columns - count);
      const vf x = v_load_masked((const float*)element(from, row, column), loaded);
      v_store_masked((float*)element(to, row, column), stored, v_permute(x, lanes));
    }
  }
}

LW_INLINE bool is_spaced(lw_plane plane, lw_plane other) {
  return other.step == sizeof(float) && plane.step > 0 &&
         (size_t)plane.step <= WIDEST_SPACING * sizeof(float);
}
#endif

// Any other layout. There are no more rows than columns.
LW_INLINE void copy_across(lw_plane to, lw_plane from, size_t rows, size_t columns, size_t size) {
  const ptrdiff_t unit = (ptrdiff_t)size;
  const bool flips = to.pitch == unit && from.step == unit;
  if (LW_LANES > 1 && rows >= LW_LANES && (flips || (to.step == unit && from.pitch == unit))) {
    transpose(flips ? transposed(to) : to, flips ? transposed(from) : from, flips ? columns : rows,
              flips ? rows : columns, size);
  } else if ((LW_LANES >= 8 || LW_HAS_INTERLEAVE) && size == sizeof(float) && rows > 1 &&
             rows <= MOST_INTERLEAVED && columns >= LW_LANES &&
             ((is_interleaved(to, rows) && from.step == unit) ||
              (is_interleaved(from, rows) && to.step == unit))) {
    interleave(to, from, rows, columns);
#if LW_HAS_MASKED_MOVES
  } else if (size == sizeof(float) && columns >= LW_LANES &&
             (is_spaced(to, from) || is_spaced(from, to))) {
    copy_spaced(to, from, rows, columns);
#endif
  } else {
    copy_elements(to, from, rows, columns, size);
  }
}

static void copy(const lw_plane* destination, const lw_plane* source, size_t rows, size_t columns,
                 size_t size) {
  const lw_plane to = *destination;
  const lw_plane from = *source;
  const ptrdiff_t unit = (ptrdiff_t)size;
  const bool in_vectors = size == sizeof(float) && LW_LANES > 1;
  if (to.step == unit && from.step == unit && (!in_vectors || columns > (size_t)4 * LW_LANES)) {
    for (size_t row = 0; row < rows; row++) {
      memcpy(element(to, row, 0), element(from, row, 0), columns * size);
    }
  } else if (in_vectors && lw_magnitude(to.step) == size && lw_magnitude(from.step) == size) {
    copy_rows(to, from, rows, columns, to.step != from.step);
  } else {
    const bool down = rows > columns;  // the longer loop goes inside
    const lw_plane long_to = down ? transposed(to) : to;
    const lw_plane long_from = down ? transposed(from) : from;
    const size_t outer = lw_min(rows, columns);
    const size_t inner = lw_max(rows, columns);
    switch (size) {
      case 1: copy_across(long_to, long_from, outer, inner, 1); break;
      case 2: copy_across(long_to, long_from, outer, inner, 2); break;
      default: copy_across(long_to, long_from, outer, inner, 4);
    }
  }
}

#endif
