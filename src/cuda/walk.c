#include "cuda/walk.h"

#include "base/integers.h"

enum {
  WARP = 32,
  CACHE_LINE = 128,  // bytes
  MAX_GRID_Y = 65535,
  SHORTEST_TILE = 8,
  // From this many spans per block, a second launch costs next to nothing, while a cluster may have
  // to wait for neighbouring multiprocessors.
  LONG_WALK = 8,
};

static unsigned bits_to_count(uint64_t n) {
  unsigned bits = 0;
  while (UINT64_C(1) << bits < n) bits++;
  return bits;
}

// multiplier = floor(2^(63 + shift) / divisor) + 1, by long division.
lw_divisor lw_make_divisor(uint64_t divisor) {
  const unsigned shift = bits_to_count(divisor);
  uint64_t quotient = 1 / divisor;
  uint64_t remainder = 1 % divisor;
  for (unsigned bit = 0; bit < 63 + shift; bit++) {
    const bool fits = 2 * remainder >= divisor;
    quotient = 2 * quotient + fits;
    remainder = 2 * remainder - (fits ? divisor : 0);
  }
  return (lw_divisor){quotient + 1, (uint32_t)(quotient >> 32) + 1, shift};
}

// ---- Properties of a nest ----------------------------------------------------------------------

static int64_t element_stride(const lw_nest* nest, const lw_format* formats, size_t d, size_t t) {
  return nest->stride[d][t] / (ptrdiff_t)lw_element_size(formats[t].dtype);
}

bool lw_needs_wide_indices(const lw_nest* nest, const lw_format* formats) {
  for (size_t t = 0; t < nest->tensors; t++) {
    uint64_t reach = 0;
    for (size_t d = 0; d < nest->rank; d++) {
      reach += lw_magnitude(element_stride(nest, formats, d, t)) * (nest->size[d] - 1);
    }
    if (reach > INT32_MAX) return true;
  }
  return nest->count > INT32_MAX;
}

unsigned lw_dimensions_of(const lw_nest* nest, size_t tensor) {
  unsigned mask = 0;
  for (size_t d = 0; d < nest->rank; d++) mask |= (unsigned)(nest->stride[d][tensor] != 0) << d;
  return mask;
}

static bool is_transposed(const lw_nest* nest, const lw_format* formats, size_t d, size_t t) {
  return lw_magnitude(element_stride(nest, formats, d, t)) == 1 &&
         lw_magnitude(element_stride(nest, formats, 0, t)) > 1;
}

unsigned lw_tile_dimensions(const lw_nest* nest, const lw_format* formats, unsigned outputs) {
  size_t length = nest->size[0];
  for (size_t d = 1; d < nest->rank; length *= nest->size[d++]) {
    if (length < SHORTEST_TILE || nest->size[d] < SHORTEST_TILE) continue;
    for (size_t t = 0; t < nest->tensors; t++) {
      if (!(outputs >> t & 1) && is_transposed(nest, formats, d, t)) return ~0U << d;
    }
  }
  return 0;
}

// ---- Addresses ---------------------------------------------------------------------------------

typedef struct planner {
  const lw_walk_request* request;
  lw_walk* walk;
  lw_operand* operands;
  size_t source[LW_NEST_RANK];     // the nest's dimension behind each of the walk's
  uint64_t divisor[LW_NEST_RANK];  // as in lw_walk
} planner;

// Appends the dimensions in the mask, or else the nest's unit one. Returns their product.
static uint64_t append_dimensions(planner* p, unsigned mask) {
  const lw_nest* nest = p->request->nest;
  const uint32_t first = p->walk->rank;
  uint64_t product = 1;
  for (size_t from = 0; from <= nest->rank; from++) {
    if (from < nest->rank ? !(mask >> from & 1) : p->walk->rank > first) continue;
    const uint32_t d = p->walk->rank++;
    p->source[d] = from;
    p->divisor[d] = product;
    p->walk->divisors[d] = lw_make_divisor(product);
    for (size_t t = 0; t < nest->tensors; t++) {
      uint64_t* weight = &p->operands[t].weights[d];
      *weight = (uint64_t)element_stride(nest, p->request->formats, from, t);
      if (d == first) continue;
      const size_t inner = p->source[d - 1];
      *weight -= (uint64_t)element_stride(nest, p->request->formats, inner, t) * nest->size[inner];
    }
    product *= nest->size[from];
  }
  return product;
}

// Whether each pack along the dimensions [first, end) is dense and aligned.
static bool can_pack(const planner* p, size_t t, uint32_t first, uint32_t end) {
  const lw_operand* operand = &p->operands[t];
  const unsigned lanes = p->request->lanes;
  bool packs = operand->weights[first] == 1 &&
               (uintptr_t)operand->data % ((size_t)lanes * operand->size) == 0;
  for (uint32_t d = 0; d < p->walk->rank; d++) {
    if (d == first || operand->weights[d] == 0) continue;
    packs &= operand->weights[d] % lanes == 0;
    if (d > first && d < end) packs &= p->divisor[d] % lanes == 0;
  }
  return packs;
}

static void choose_packing(const planner* p) {
  const lw_walk_request* request = p->request;
  const lw_nest* nest = request->nest;
  lw_walk* walk = p->walk;
  const bool along = can_pack(p, request->lead, 0, walk->line_dimension);
  bool across = !along && request->kind >= LW_CHANNEL_WALK && walk->lines % request->lanes == 0;
  for (size_t t = 0; t < nest->tensors; t++) {
    if (nest->data[t] == NULL || request->sums >> t & 1) continue;
    across &= can_pack(p, t, walk->line_dimension, walk->rank);
  }
  walk->packing = along ? LW_ALONG : across ? LW_ACROSS : LW_SPACED;
  for (size_t t = 0; t < nest->tensors; t++) {
    lw_operand* operand = &p->operands[t];
    operand->is_transposed =
        request->kind == LW_TILE_WALK && !(request->outputs >> t & 1) &&
        is_transposed(nest, request->formats, p->source[walk->line_dimension], t);
    operand->is_packed = across || (along && can_pack(p, t, 0, walk->line_dimension));
  }
}

// ---- Threads and blocks ------------------------------------------------------------------------

// A block takes as few lines as fill a cache line, or more if they are too short to keep it busy.
static void arrange_threads(const planner* p) {
  const lw_walk_request* request = p->request;
  lw_walk* walk = p->walk;
  const unsigned thread_bits = bits_to_count(walk->threads);
  if (request->kind == LW_TILE_WALK) {
    walk->line_bits = LW_TILE_BITS;
    walk->low_bits = thread_bits - LW_TILE_BITS;
    return;
  }
  const unsigned along = walk->packing == LW_ALONG ? request->lanes : 1;
  const unsigned across = walk->packing == LW_ACROSS ? request->lanes : 1;
  size_t run = 1;  // positions that are adjacent in memory
  for (size_t d = 0; d < p->source[walk->line_dimension]; d++) run *= request->nest->size[d];
  const size_t access = (size_t)along * across * p->operands[request->lead].size;
  const size_t coalescing_bits = bits_to_count(lw_min(WARP, CACHE_LINE / access));
  const size_t run_bits = lw_min(bits_to_count(lw_divide_up(run, along)), coalescing_bits);
  const size_t per_thread = (size_t)request->packs * request->lanes / across;
  const size_t busy_bits =
      lw_min(bits_to_count(lw_divide_up(walk->length, per_thread)), thread_bits);
  const size_t line_bits = lw_max(coalescing_bits - run_bits, thread_bits - busy_bits);
  walk->line_bits = (uint32_t)lw_min(line_bits, bits_to_count(walk->lines / across));
  walk->low_bits = (uint32_t)lw_min(run_bits, thread_bits - walk->line_bits);
}

// Blocks that share a line leave partial sums behind, so there are no more than can run at once.
static size_t splits_of_sums(const lw_gpu* gpu, size_t groups, size_t spans) {
  if (spans <= 2 || groups > LW_MAX_SPLIT_GROUPS) return 1;
  const size_t splits = (size_t)gpu->multiprocessors * LW_RESIDENT_BLOCKS / groups;
  const bool fits_a_cluster = gpu->has_clusters && spans <= 2 * LW_MAX_CLUSTER;
  return lw_clamp(splits, 1, fits_a_cluster ? lw_min(spans, LW_MAX_CLUSTER) : spans);
}

static void arrange_blocks(const lw_gpu* gpu, const lw_walk_request* request, lw_walk* walk) {
  const unsigned across = walk->packing == LW_ACROSS ? request->lanes : 1;
  const size_t groups = lw_divide_up(walk->lines, (size_t)across << walk->line_bits);
  const size_t shortest = (walk->threads >> walk->line_bits) * request->lanes / across;
  size_t span = shortest * request->packs;
  while (request->kind != LW_SUM_WALK && span > shortest &&
         groups * lw_divide_up(walk->length, span) < gpu->multiprocessors) {
    span /= 2;
  }
  size_t splits = lw_divide_up(walk->length, span);
  if (request->kind == LW_SUM_WALK) splits = splits_of_sums(gpu, groups, splits);
  if (request->kind == LW_CHANNEL_WALK) {
    const size_t waves = 8;  // enough to balance, and few enough to spread the work per line
    splits = lw_clamp(waves * LW_RESIDENT_BLOCKS * gpu->multiprocessors / groups, 1, splits);
  }
  walk->span = (uint32_t)span;
  walk->groups = (uint32_t)groups;
  walk->splits = (uint32_t)lw_min(splits, MAX_GRID_Y);
}

void lw_plan_walk(const lw_gpu* gpu, const lw_walk_request* request, lw_walk* walk,
                  lw_operand* operands) {
  const lw_nest* nest = request->nest;
  *walk = (lw_walk){.threads = request->threads,
                    .is_wide = lw_needs_wide_indices(nest, request->formats)};
  for (size_t t = 0; t < nest->tensors; t++) {
    const lw_format format = request->formats[t];
    operands[t] = (lw_operand){.data = nest->data[t],
                               .dtype = (uint8_t)format.dtype,
                               .size = (uint8_t)lw_element_size(format.dtype)};
    (request->outputs >> t & 1 ? lw_narrowing_parameters : lw_widening_parameters)(
        format, operands[t].quantization);
  }
  planner p = {.request = request, .walk = walk, .operands = operands};
  walk->length = append_dimensions(&p, ~request->line_dimensions);
  walk->line_dimension = walk->rank;
  walk->lines = append_dimensions(&p, request->line_dimensions);
  choose_packing(&p);
  arrange_threads(&p);
  arrange_blocks(gpu, request, walk);
}

bool lw_groups_run_together(const lw_gpu* gpu, const lw_walk* walk) {
  return walk->splits == 1 || (gpu->has_clusters && walk->splits <= LW_MAX_CLUSTER &&
                               walk->length <= (uint64_t)LONG_WALK * walk->splits * walk->span);
}
