#include "plan/tiling.h"

#include "base/integers.h"

// In elements, unless named otherwise.
enum {
  GRANULE = 64,           // rows of a multiple of this have no ragged end on any ISA
  SHORT_PERIOD = 256,     // a row up to this is worth repeating to make longer ones
  PERIOD_TARGET = 512,    // and this is how long
  DOWN_ROW_BYTES = 1024,  // or this, so that the rows taken at once fill a page
  SMALL_TILE = 512,       // a tile under this costs more to start than to compute
  LONG_ROW = 4096,        // a row that needs no other rows beside it
  STAGED_TILE = 3072,
  UNCACHED = 2 << 20,          // tensors of this size may come from DRAM
  PREFETCHED_TILES = 6 << 10,  // one of each of them, together
  TALL_TILE = 4096,            // one that must have several rows
  LEAST_SUMMED_TILE = 2048,
  TRANSPOSED_COLUMNS = 64,
  CHEAP_COST = 12,          // a program that runs at the pace of its loads and stores
  CACHED_GROUP = 64 << 10,  // a group of this size is still in L2 for its second pass
  LARGE_CHANNEL = 12 << 10,
  SEVERAL_CHANNELS = 16,  // fewer are better walked together, in memory order
  SUMMED_TILE = 16 << 10,
  SLICE = 32 << 10,
  ENOUGH_TASKS = 64,
  SLICE_TERMS = 1024,  // which keeps scratch under 1% of a 16-bit tensor
};

static unsigned all_tensors(const lw_nest* nest) { return (1U << nest->tensors) - 1; }

static unsigned repeating_along(const lw_nest* nest, size_t d) {
  unsigned mask = 0;
  for (size_t t = 0; t < nest->tensors; t++) mask |= (unsigned)(nest->stride[d][t] == 0) << t;
  return mask;
}

static unsigned with_stride(const lw_nest* nest, const lw_program* program, size_t d,
                            size_t elements) {
  unsigned mask = 0;
  for (size_t t = 0; t < nest->tensors; t++) {
    const size_t bytes = elements * lw_element_size(program->formats[t].dtype);
    mask |= (unsigned)((size_t)nest->stride[d][t] == bytes) << t;
  }
  return mask;
}

static bool is_summed(const lw_tiling* tiling, const lw_nest* nest, size_t d) {
  return (tiling->sums & repeating_along(nest, d)) != 0;
}

// How many terms of each sum lie in dimension `first` and outside it.
static size_t terms_from(const lw_tiling* tiling, const lw_nest* nest, size_t first) {
  size_t terms = 1;
  for (size_t d = first; d < nest->rank; d++) {
    if (is_summed(tiling, nest, d)) terms *= nest->size[d];
  }
  return terms;
}

// Of each of the buffers, and one for scratch, that share `floats`.
static size_t buffer_capacity(size_t floats, size_t buffers) {
  return floats / (buffers + 1) / 16 * 16 - LW_BUFFER_PADDING;
}

// ---- Columns -----------------------------------------------------------------------------------

// Whether to take the next dimension into the columns too, at the price of staging the tensors
// that then stop being adjacent or scalar.
static bool widening_pays(const lw_tiling* tiling, const lw_nest* nest, const lw_program* program,
                          size_t lanes, unsigned still_adjacent) {
  const size_t next = tiling->inner + 1;
  const size_t columns = tiling->width * nest->size[tiling->inner];
  const size_t tile = columns * nest->size[next];
  const bool is_last = next + 1 == nest->rank;
  if (is_last && nest->size[next] <= 8) return false;
  if (!is_last && tile < SMALL_TILE) return true;

  const unsigned repeating = repeating_along(nest, next);
  const bool is_first = tiling->inner == 0;
  if (is_first && (tiling->adjacent | tiling->scalars) != all_tensors(nest)) return columns < lanes;
  if (tiling->sums != 0 && columns < (program->buffers > 0 ? GRANULE : SHORT_PERIOD) &&
      terms_from(tiling, nest, next) >= 4)
    return true;
  const bool has_gaps = (tiling->adjacent & ~still_adjacent & ~repeating) != 0;
  if (has_gaps) return columns < (program->cost > CHEAP_COST ? 2 * lanes : lanes);
  // Spreading several coefficients pays only if later rows share them.
  if (is_last && (tiling->per_channel & tiling->scalars & ~repeating) != 0 && tiling->sums == 0)
    return columns < lanes;
  if (columns < (is_first ? lw_max(3 * lanes, 16) : GRANULE)) return true;
  const bool is_periodic =
      (still_adjacent | repeating) == all_tensors(nest) && (tiling->scalars & ~repeating) == 0;
  return is_periodic && columns <= SHORT_PERIOD && tile >= (size_t)16 * PERIOD_TARGET;
}

// A tensor that strides along the columns gets the dimension where it is adjacent as the rows.
static bool pair_transposed(const lw_tiling* tiling, lw_nest* nest, const lw_program* program) {
  const unsigned striding =
      all_tensors(nest) & ~(with_stride(nest, program, 0, 1) | repeating_along(nest, 0));
  for (size_t d = tiling->inner + 1; striding != 0 && d < nest->rank; d++) {
    if (striding & with_stride(nest, program, d, 1)) {
      lw_move_dimension(nest, d, tiling->inner + 1);
      return true;
    }
  }
  return false;
}

// A large channel in long rows gets tiles of its own, so that it is in L2 for its second pass.
static void gather_channels(const lw_tiling* tiling, lw_nest* nest, const lw_program* program) {
  if (program->phase_count > 1 && tiling->inner == 0 && nest->rank == 3 &&
      nest->size[0] >= SHORT_PERIOD && nest->size[1] >= SEVERAL_CHANNELS &&
      nest->size[0] * nest->size[2] >= LARGE_CHANNEL && is_summed(tiling, nest, 0) &&
      !is_summed(tiling, nest, 1)) {
    lw_move_dimension(nest, 2, 1);
  }
}

void lw_choose_columns(lw_tiling* tiling, lw_nest* nest, const lw_program* program, size_t lanes) {
  tiling->per_channel = tiling->sums = 0;
  for (size_t t = 0; t < nest->tensors; t++) {
    tiling->sums |= (unsigned)(program->slots[t].role == LW_SUM) << t;
    tiling->per_channel |= (unsigned)(program->slots[t].role == LW_COEFFICIENT) << t;
  }
  tiling->per_channel |= tiling->sums;
  tiling->inner = 0;
  tiling->width = 1;
  tiling->transposes = false;
  const bool is_single = nest->count == 1;
  tiling->adjacent = is_single ? all_tensors(nest) : with_stride(nest, program, 0, 1);
  tiling->scalars = is_single ? 0 : repeating_along(nest, 0);
  if (nest->rank == 1) return;

  while (tiling->inner + 1 < nest->rank) {
    const size_t columns = tiling->width * nest->size[tiling->inner];
    if (columns > SHORT_PERIOD) break;
    const unsigned adjacent =
        tiling->adjacent & with_stride(nest, program, tiling->inner + 1, columns);
    if (!widening_pays(tiling, nest, program, lanes, adjacent)) break;
    if (columns > buffer_capacity(LW_ARENA_FLOATS, nest->tensors + program->buffers)) break;
    tiling->inner++;
    tiling->width = columns;
    tiling->adjacent = adjacent;
    tiling->scalars &= repeating_along(nest, tiling->inner);
  }
  if (tiling->inner > 0 || (tiling->adjacent | tiling->scalars) != all_tensors(nest)) {
    tiling->transposes = pair_transposed(tiling, nest, program);
  }
  if (!tiling->transposes) gather_channels(tiling, nest, program);
}

// ---- Tiles -------------------------------------------------------------------------------------

// The shortest span that makes a multiple of GRANULE columns, or as near as `limit` columns allow.
static size_t granule(size_t width, size_t limit) {
  size_t span = GRANULE;
  while (span > 1 && (span / 2 * width % GRANULE == 0 || span * width > limit)) span /= 2;
  return span;
}

// Cuts dimension `inner` into nearly equal spans of at most `limit` columns.
static size_t even_chunk(const lw_tiling* tiling, const lw_nest* nest, size_t limit) {
  const size_t size = nest->size[tiling->inner];
  if (size * tiling->width <= limit) return size;
  const size_t unit = granule(tiling->width, limit);
  const size_t most = lw_max(limit / tiling->width / unit * unit, 1);
  return lw_round_up(lw_divide_up(size, lw_divide_up(size, most)), unit);
}

static size_t short_period(const lw_tiling* tiling, size_t lanes) {
  const size_t columns = tiling->width * tiling->chunk;
  for (size_t period = 4 * lanes; period >= 3 * lanes; period -= lanes) {
    if (period % tiling->width == 0) return columns >= 2 * period ? period : 0;
  }
  return 0;
}

static bool has_tile_buffers(const lw_tiling* tiling, const lw_program* program,
                             unsigned same_in_each_row) {
  return program->buffers > 0 || (tiling->staged & ~tiling->scalars & ~same_in_each_row) != 0;
}

static bool runs_down(const lw_tiling* tiling) {
  return (tiling->per_channel & ~tiling->scalars) != 0;
}

static size_t column_limit(const lw_tiling* tiling, const lw_nest* nest, const lw_program* program,
                           unsigned same_in_each_row, size_t lanes) {
  if (runs_down(tiling) && (tiling->per_channel & same_in_each_row) != 0 &&
      has_tile_buffers(tiling, program, same_in_each_row)) {
    return lw_max(tiling->capacity / LW_ROWS_AT_ONCE / GRANULE * GRANULE, SHORT_PERIOD);
  }
  if (has_tile_buffers(tiling, program, 0)) {
    if (tiling->sums == 0 && (tiling->staged & same_in_each_row) == 0) return tiling->capacity;
    const size_t terms = terms_from(tiling, nest, 0) / terms_from(tiling, nest, tiling->inner);
    return lw_min(tiling->capacity, LW_MAX_KEPT * (tiling->sums & same_in_each_row ? 1 : terms));
  }
  return tiling->sums != 0 ? lw_min(SUMMED_TILE, lanes * 4 * LW_SUM_RUN * LW_SUM_RUN) : SIZE_MAX;
}

// Where tensors repeat along dimension `inner`, its spans become rows that share their buffers.
static bool cut_periodic(lw_tiling* tiling, const lw_nest* nest, const lw_program* program,
                         size_t lanes) {
  if (tiling->inner == 0 || tiling->transposes) return false;
  const unsigned repeating = repeating_along(nest, tiling->inner);
  if ((repeating & ~tiling->scalars) == 0 || (tiling->sums & ~repeating) != 0) return false;
  const size_t size = nest->size[tiling->inner];
  const size_t limit = column_limit(tiling, nest, program, repeating, lanes);
  if (size * tiling->width <= limit && tiling->inner + 1 < nest->rank) return false;
  const size_t target =
      lw_min(size * tiling->width / 16,
             runs_down(tiling) ? DOWN_ROW_BYTES / lw_element_size(program->formats[0].dtype)
                               : PERIOD_TARGET);
  const size_t unit = granule(tiling->width, limit);
  tiling->chunk = lw_max(lw_min(target, limit) / tiling->width / unit, 1) * unit;
  return 2 * tiling->chunk <= size;
}

// Sets the chunk where rows come from the next dimension, and returns whether a tile takes several.
static bool cut_columns(lw_tiling* tiling, const lw_nest* nest, const lw_program* program,
                        size_t lanes) {
  const size_t rows = nest->size[tiling->inner + 1];
  const size_t columns = tiling->width * nest->size[tiling->inner];
  const unsigned repeating = rows > 1 ? repeating_along(nest, tiling->inner + 1) : 0;
  size_t limit = column_limit(tiling, nest, program, repeating, lanes);
  if (tiling->transposes) {
    limit = lw_min(limit, lw_max(TRANSPOSED_COLUMNS, tiling->capacity / rows / 16 * 16));
  }
  tiling->chunk = even_chunk(tiling, nest, limit);
  const unsigned costly = tiling->per_channel | (tiling->inner > 0 ? tiling->staged : 0);
  const bool rows_share = (costly & repeating & ~tiling->scalars) != 0;
  return rows > 1 && (rows_share || tiling->transposes ||
                      columns <= (tiling->sums != 0 ? limit : lw_min(limit, LONG_ROW)));
}

static size_t row_limit(const lw_tiling* tiling, const lw_nest* nest, const lw_program* program) {
  const size_t columns = tiling->width * tiling->chunk;
  const unsigned repeating = repeating_along(nest, tiling->inner + !tiling->chunks_are_rows);
  size_t limit = SIZE_MAX;
  if (has_tile_buffers(tiling, program, repeating)) {
    limit = tiling->capacity / lw_round_up(columns, 16);
  } else if ((tiling->staged & ~repeating) != 0 || tiling->sums != 0) {
    limit = tiling->capacity;
  }
  if (tiling->sums != 0) {
    // Later steps should find the tile in L1.
    const bool is_stepwise = program->step_count > program->phase_count;
    const size_t terms = program->phase_count > 1 ? terms_from(tiling, nest, tiling->inner + 2) : 1;
    const size_t tile =
        is_stepwise ? TALL_TILE : lw_clamp(CACHED_GROUP / terms, LEAST_SUMMED_TILE, SUMMED_TILE);
    if ((tiling->sums & repeating) == 0) {
      limit = lw_min(limit, runs_down(tiling) ? lw_max(LW_MAX_KEPT / columns, 1) : LW_MAX_KEPT);
    }
    limit = lw_min(limit, lw_divide_up(runs_down(tiling) && !is_stepwise ? SLICE : tile, columns));
    if (runs_down(tiling)) limit = lw_min(limit, (size_t)LW_SUM_RUN * LW_ROWS_AT_ONCE);
  }
  const size_t multiple = tiling->transposes && limit >= 16 ? 16 : LW_ROWS_AT_ONCE;
  return limit < multiple ? limit : limit / multiple * multiple;
}

static void add_axis(lw_tiling* tiling, const lw_nest* nest, size_t d) {
  const size_t steps =
      tiling->step[d] == 1 ? nest->size[d] : lw_divide_up(nest->size[d], tiling->step[d]);
  tiling->axis[tiling->axes].dimension = d;
  tiling->axis[tiling->axes++].steps = steps;
  tiling->tiles *= steps;
}

// Tiles are as fine as can be, so that threads get equal shares, and are run many at a time.
static void number_tiles(lw_tiling* tiling, const lw_nest* nest, size_t rows, bool takes_rows) {
  const size_t inner = tiling->inner;
  size_t fastest = inner;
  tiling->run = rows;
  if (tiling->transposes) {
    tiling->step[inner + 1] = rows;
    tiling->run = 1;
  } else if (takes_rows) {
    fastest = inner + 1;
  } else if (!tiling->chunks_are_rows) {
    const size_t unit = granule(tiling->width, tiling->width * tiling->chunk);
    const bool is_whole = tiling->chunk == nest->size[inner];
    tiling->step[inner] = unit;
    tiling->run = is_whole ? SIZE_MAX : tiling->chunk / unit;
  }
  add_axis(tiling, nest, fastest);
  for (size_t d = inner; d < nest->rank; d++) {
    if (d != fastest) add_axis(tiling, nest, d);
  }
}

// Summed dimensions run fastest, so that each group's tiles are consecutive.
static void number_summed_tiles(lw_tiling* tiling, const lw_nest* nest, size_t rows) {
  const size_t inner = tiling->inner;
  tiling->step[inner + !tiling->chunks_are_rows] *= rows;
  tiling->run = 1;
  for (size_t d = inner; d < nest->rank; d++) {
    if (is_summed(tiling, nest, d)) add_axis(tiling, nest, d);
  }
  tiling->tiles_per_group = tiling->tiles;
  tiling->kept = 1;
  for (size_t d = 0; d < nest->rank; d++) {
    if (is_summed(tiling, nest, d)) continue;
    if (d >= inner) add_axis(tiling, nest, d);
    tiling->kept *= d < inner ? nest->size[d] : lw_min(tiling->step[d], nest->size[d]);
  }
  tiling->groups = tiling->tiles / tiling->tiles_per_group;

  // Partial sums take scratch and cross between cores, so each stands for many terms.
  const size_t group = nest->count / tiling->groups;
  const size_t most = lw_min(lw_min(tiling->tiles_per_group, group / SLICE),
                             lw_max(group / tiling->kept / SLICE_TERMS, 2));
  tiling->slices = 1;
  while (tiling->groups * tiling->slices < ENOUGH_TASKS && 2 * tiling->slices <= most) {
    tiling->slices *= 2;
  }
}

static size_t largest_buffer(const lw_tiling* tiling, const lw_nest* nest) {
  if (tiling->transposes || runs_down(tiling)) return TALL_TILE;
  if (nest->count < UNCACHED) return STAGED_TILE;
  // L1 must also hold the tiles that are being prefetched.
  return lw_min(PREFETCHED_TILES / lw_max(lw_count_bits(tiling->adjacent), 1) / GRANULE * GRANULE,
                STAGED_TILE);
}

void lw_cut_tiles(lw_tiling* tiling, const lw_nest* nest, const lw_program* program, size_t lanes,
                  unsigned converted) {
  const size_t inner = tiling->inner;
  tiling->staged = (all_tensors(nest) & ~(tiling->adjacent | tiling->scalars)) | converted |
                   tiling->sums | program->deferred;
  const size_t buffers = program->buffers + lw_count_bits(tiling->staged);
  const size_t most = largest_buffer(tiling, nest);
  tiling->capacity = buffers == 0 ? 0 : lw_min(buffer_capacity(LW_ARENA_FLOATS, buffers), most);

  tiling->chunks_are_rows = cut_periodic(tiling, nest, program, lanes);
  const bool is_periodic = tiling->chunks_are_rows && runs_down(tiling) &&
                           (tiling->per_channel & ~repeating_along(nest, inner)) == 0;
  tiling->period = is_periodic ? short_period(tiling, lanes) : 0;
  const bool takes_rows = !tiling->chunks_are_rows && cut_columns(tiling, nest, program, lanes);
  tiling->one_row =
      tiling->staged & ~tiling->scalars & repeating_along(nest, inner + !tiling->chunks_are_rows);
  if (tiling->one_row != 0) {
    const size_t row = lw_round_up(tiling->width * tiling->chunk, 16) + LW_BUFFER_PADDING;
    const size_t count = lw_count_bits(tiling->one_row);
    tiling->capacity =
        lw_min(buffer_capacity(LW_ARENA_FLOATS - count * row, buffers - count), most);
  }
  const size_t rows = takes_rows || tiling->chunks_are_rows ? row_limit(tiling, nest, program) : 1;
  for (size_t t = 0; t < nest->tensors; t++) {
    tiling->pitch[t] = tiling->chunks_are_rows ? nest->stride[inner][t] * (ptrdiff_t)tiling->chunk
                                               : nest->stride[inner + 1][t];
  }

  for (size_t d = inner + 1; d <= nest->rank; d++) tiling->step[d] = 1;
  tiling->step[inner] = tiling->chunk;
  tiling->axes = 0;
  tiling->tiles = 1;
  if (tiling->sums != 0) {
    number_summed_tiles(tiling, nest, rows);
  } else {
    number_tiles(tiling, nest, rows, takes_rows);
  }
}

void lw_locate_tile(const lw_tiling* tiling, const lw_nest* nest, size_t tile, size_t* position) {
  for (size_t d = 0; d <= nest->rank; d++) position[d] = 0;
  for (size_t a = 0; tile != 0; a++) {
    const size_t d = tiling->axis[a].dimension;
    position[d] = tile % tiling->axis[a].steps * tiling->step[d];
    tile /= tiling->axis[a].steps;
  }
}
