#include "engine/schedule.h"

#include "base/compiler.h"
#include "base/integers.h"
#include "engine/fuse.h"
#include "engine/lookahead.h"
#include "library.h"

enum { FEW_ELEMENTS = 256, FEW_ROWS = 16 };

static const lw_kernel* variants(lw_kernel_table* table, const lw_step* step) {
  return (*table)[step->kind + step->function];
}

static bool uses_only_tensors(const lw_program* program) {
  for (size_t s = 0; program->slot_count > program->tensors && s < program->step_count; s++) {
    const lw_step* step = &program->steps[s];
    for (int i = 0; i < step->inputs + step->outputs; i++) {
      if (step->slot[i] >= program->tensors) return false;
    }
  }
  return true;
}

// Kernels may read and write a 16-bit type as stored if no value has to pass between steps.
static lw_dtype kernel_type(const lw_schedule* schedule) {
  const lw_program* program = &schedule->pass->program;
  if (program->stored_type != 0) return program->stored_type;
  const lw_dtype type = program->formats[0].dtype;
  if (!lw_is_half(type) || !uses_only_tensors(program)) return LW_F32;
  if (program->step_count != program->phase_count) return LW_F32;
  for (size_t t = 0; t < program->tensors; t++) {
    const bool per_channel = schedule->tiling.per_channel >> t & 1;
    if (!per_channel && program->formats[t].dtype != type) return LW_F32;
  }
  for (size_t s = 0; s < program->step_count; s++) {
    const lw_step* step = &program->steps[s];
    if (variants(&lw_library.kernels[type], step)[0] == NULL) return LW_F32;
    // Only batch norm's own kernels know that per-channel arrays are f32.
    if (schedule->tiling.per_channel != 0 && step->kind < LW_STEP_SUM) return LW_F32;
  }
  return type;
}

static unsigned converted_tensors(const lw_program* program, lw_dtype type) {
  unsigned converted = 0;
  if (program->stored_type != 0 || type != LW_F32) return 0;
  for (size_t t = 0; t < program->tensors; t++) {
    converted |= (unsigned)(program->formats[t].dtype != LW_F32) << t;
  }
  return converted;
}

// The mask of a step's inputs that are one value per row.
static unsigned scalar_inputs(const lw_program* program, const lw_step* step) {
  unsigned mask = 0;
  for (int i = 0; i < step->inputs; i++) {
    mask |= (unsigned)program->slots[step->slot[i]].one_column << i;
  }
  return mask;
}

static bool commutes(const lw_step* step) {
  return step->kind == LW_STEP_OF_SUM ||
         (step->kind == LW_STEP_BINARY && variants(&lw_library.kernels[LW_F32], step)[1] == NULL);
}

// Picks a step's kernel, or else returns a scalar input that it needs spread along the rows.
LW_INLINE lw_slot* pick_kernel(lw_schedule* schedule, lw_kernel_table* table, lw_step* step) {
  const lw_program* program = &schedule->pass->program;
  const lw_tiling* tiling = &schedule->tiling;
  if (scalar_inputs(program, step) == 1 && commutes(step)) {
    const lw_slot_id first = step->slot[0];
    step->slot[0] = step->slot[1];
    step->slot[1] = first;
  }
  unsigned scalars = scalar_inputs(program, step);
  size_t variant = scalars;
  if (step->kind >= LW_STEP_SUM) {
    variant = (tiling->per_channel & tiling->scalars) != 0;
    for (int i = 0; i < step->inputs; i++) {
      if (program->slots[step->slot[i]].role == LW_COEFFICIENT) scalars &= ~(1U << i);
    }
    if (scalars != 0) variant = LW_VARIANTS;
  } else if (program->slots[step->slot[step->inputs]].one_column) {
    variant = 0;  // it runs on one column
  }
  step->kernel = variant < LW_VARIANTS ? variants(table, step)[variant] : NULL;
  for (int i = step->inputs - 1; step->kernel == NULL && i >= 0; i--) {
    lw_slot* slot = &program->slots[step->slot[i]];
    if ((scalars >> i & 1) && !slot->is_constant && slot->role != LW_COEFFICIENT) return slot;
  }
  return NULL;
}

// A step whose inputs do not vary along a row, or between rows, is computed once for them.
static void hoist(const lw_program* program, const lw_step* step, bool rows) {
  lw_slot* result = &program->slots[step->slot[step->inputs]];
  if (result->role != LW_TEMPORARY || step->outputs > 1) return;
  bool same = rows || (result->one_column && step->kind < LW_STEP_SUM);
  for (int i = 0; i < step->inputs; i++) {
    const lw_slot* input = &program->slots[step->slot[i]];
    same &= rows ? input->one_row : input->one_column;
  }
  *(rows ? &result->one_row : &result->one_column) = same;
}

// Starts from the hope that all that could be a scalar is, and gives up one slot at a time.
static void pick_kernels(lw_schedule* schedule, lw_kernel_table* table) {
  const lw_program* program = &schedule->pass->program;
  lw_tiling* tiling = &schedule->tiling;
  for (size_t i = 0; i < program->slot_count; i++) {
    program->slots[i].one_column = i >= program->tensors || (tiling->scalars >> i & 1);
  }
  for (size_t s = 0; s < program->step_count;) {
    lw_step* step = &program->steps[s++];
    step->streams = false;
    step->lookahead = step->period = 0;
    for (int i = step->inputs; step->outputs > 1 && i < step->inputs + step->outputs; i++) {
      program->slots[step->slot[i]].one_column &= program->slots[step->slot[i]].role == LW_SUM;
    }
    hoist(program, step, false);
    lw_slot* spread = pick_kernel(schedule, table, step);
    if (spread == NULL) continue;
    spread->one_column = false;
    const size_t index = (size_t)(spread - program->slots);
    if (index < program->tensors) tiling->scalars &= ~(1U << index);
    s = 0;
  }
}

static void hoist_rows(const lw_schedule* schedule) {
  const lw_program* program = &schedule->pass->program;
  for (size_t i = 0; i < program->slot_count; i++) {
    lw_slot* slot = &program->slots[i];
    slot->one_row = i < program->tensors ? slot->role < LW_OUTPUT && schedule->tiling.pitch[i] == 0
                                         : slot->role == LW_CONSTANT;
  }
  for (size_t s = 0; s < program->step_count; s++) hoist(program, &program->steps[s], true);
}

static void note_period(const lw_schedule* schedule) {
  const lw_program* program = &schedule->pass->program;
  for (size_t s = 0; s < program->step_count; s++) {
    program->steps[s].period = (uint8_t)schedule->tiling.period;
  }
}

static bool is_alias(const lw_nest* nest, size_t t) {
  for (size_t other = 0; other < t; other++) {
    if (nest->data[other] == nest->data[t]) return true;
  }
  return false;
}

// The bytes of memory that a pass touches.
static float footprint(const lw_pass* pass) {
  const lw_nest* nest = &pass->nest;
  float bytes = 0;
  for (size_t t = 0; t < nest->tensors; t++) {
    size_t size = is_alias(nest, t) ? 0 : lw_element_size(pass->program.formats[t].dtype);
    for (size_t d = 0; d < nest->rank; d++) size *= nest->stride[d][t] != 0 ? nest->size[d] : 1;
    bytes += (float)size;
  }
  return bytes;
}

// A result that cannot stay in cache is better not read into it. One written in place is there.
static void stream_stores(lw_schedule* schedule) {
  const lw_program* program = &schedule->pass->program;
  for (size_t s = 0; s < program->step_count; s++) {
    lw_step* step = &program->steps[s];
    const lw_slot_id result = step->slot[step->inputs];
    step->streams = program->slots[result].role == LW_OUTPUT;
    for (int i = step->inputs; i < step->inputs + step->outputs; i++) {
      const lw_slot_id slot = step->slot[i];
      if (program->slots[slot].role == LW_SUM) continue;
      step->streams &= slot < program->tensors && !(schedule->tiling.staged >> slot & 1) &&
                       !is_alias(&schedule->pass->nest, slot) &&
                       !lw_is_read_after(program, s, slot);
    }
    schedule->streams |= step->streams;
  }
}

static void weigh(lw_schedule* schedule) {
  // A core of 2025 at its best: vector instructions, and bytes from L2 and DRAM, per nanosecond.
  const float instructions = 20;
  const float cached_bytes = 200;
  const float uncached_bytes = 60;
  const lw_pass* pass = schedule->pass;
  const float vectors = (float)(ptrdiff_t)pass->nest.count / (float)(int)schedule->target->lanes;
  schedule->work = vectors * (float)(int)pass->program.cost / instructions;
  schedule->streams = false;
  for (size_t p = 0; p < LW_MAX_PHASES; p++) schedule->prefetched[p] = 0;
  if (pass->nest.count < 4096) return;
  const float bytes = footprint(pass);
  const bool exceeds_cache = bytes > (float)lw_library.cache_bytes * 0.75F;
  const float moving = bytes / (exceeds_cache ? uncached_bytes : cached_bytes);
  if (moving > schedule->work) schedule->work = moving;
  if (!exceeds_cache) return;
  stream_stores(schedule);
  lw_plan_lookahead(schedule);
}

static bool is_plain_copy(const lw_schedule* schedule) {
  const lw_program* program = &schedule->pass->program;
  const lw_tiling* tiling = &schedule->tiling;
  const lw_step* step = program->steps;
  if (program->step_count != 1 || step->kind != LW_STEP_UNARY || step->function != LW_IDENTITY ||
      program->tensors != 2 || step->slot[0] != 0 || tiling->inner != 0) {
    return false;
  }
  const lw_dtype type = program->formats[0].dtype;
  // Rows a multiple of 1 KiB apart share too few L1 sets to be written a block at a time.
  const bool rows_collide = tiling->transposes && tiling->pitch[1] % 1024 == 0;
  return type == program->formats[1].dtype && !lw_is_quantized(type) && tiling->adjacent != 3 &&
         schedule->pass->nest.stride[0][0] != 0 && !schedule->streams && !rows_collide;
}

// A small pass needs no tiles if it is one step, with a kernel for its tensors as they lie.
static bool is_small_call(const lw_pass* pass) {
  const lw_nest* nest = &pass->nest;
  const lw_program* program = &pass->program;
  lw_step* step = program->steps;
  if (nest->count > FEW_ELEMENTS || nest->rank > 2 || nest->size[1] > FEW_ROWS) return false;
  if (program->step_count != 1 || program->slot_count > program->tensors) return false;
  const lw_dtype type =
      program->stored_type != 0 ? program->stored_type : program->formats[0].dtype;
  size_t variant = 0;
  for (int i = 0; i < step->inputs + step->outputs; i++) {
    const lw_dtype dtype = program->formats[step->slot[i]].dtype;
    const size_t stride = (size_t)nest->stride[0][step->slot[i]];
    if (dtype != type && program->stored_type == 0) return false;
    if (stride == 0 && i < step->inputs) {
      variant |= 1U << i;
    } else if (stride != lw_element_size(dtype)) {
      return false;
    }
  }
  if (step->kind >= LW_STEP_SUM || variant >= LW_VARIANTS) return false;
  step->kernel = variants(&lw_library.kernels[type], step)[variant];
  return step->kernel != NULL;
}

static LW_NOINLINE void schedule_tiles(lw_schedule* schedule, lw_pass* pass) {
  const lw_target* target = schedule->target;
  const lw_program* program = &pass->program;
  lw_tiling* tiling = &schedule->tiling;
  if (program->buffers > 0 && program->stored_type == 0) lw_fuse_steps(pass);
  lw_choose_columns(tiling, &pass->nest, program, target->lanes);
  const lw_dtype type = kernel_type(schedule);
  schedule->converted = converted_tensors(program, type);
  pick_kernels(schedule, &lw_library.kernels[type]);
  const unsigned direct =
      (tiling->adjacent | tiling->scalars) & ~schedule->converted & ~tiling->sums;
  schedule->is_one_call = program->step_count == 1 && uses_only_tensors(program) &&
                          direct + 1 == 1U << program->tensors && tiling->inner == 0 &&
                          pass->nest.rank <= 2;
  lw_cut_tiles(tiling, &pass->nest, program, target->lanes, schedule->converted);
  if (program->buffers > 0) hoist_rows(schedule);
  if (tiling->period != 0) note_period(schedule);
  weigh(schedule);
  schedule->is_copy = is_plain_copy(schedule);
  schedule->is_one_call &= !schedule->streams && schedule->prefetched[0] == 0;
}

void lw_make_schedule(lw_schedule* schedule, lw_pass* pass) {
  schedule->pass = pass;
  schedule->target = lw_library.target;
  schedule->is_one_call = pass->nest.count > 0 && is_small_call(pass);
  if (pass->nest.count > 0 && !schedule->is_one_call) {
    schedule_tiles(schedule, pass);
    return;
  }
  schedule->work = 0;
  schedule->tiling.tiles = schedule->is_one_call;
  schedule->tiling.groups = schedule->tiling.slices = schedule->tiling.sums = 0;
}
