#include "cuda/launch.h"

#include "base/integers.h"
#include "operators/functions.h"

_Static_assert(sizeof(((lw_launch*)0)->arguments) <= 4096, "CUDA's limit on kernel arguments");
_Static_assert(LW_OTHER_FORM - LW_UNARY_END >= 0, "the forms of a function must not meet");

typedef struct kernel_form {
  unsigned lanes, packs, sizes;
  bool is_general;
} kernel_form;

#define FORM(name, lanes, packs, sizes, is_general, ...) {lanes, packs, sizes, is_general},
static const kernel_form forms[] = {LW_CUDA_KERNELS(FORM)};

static bool takes(lw_cuda_kernel kernel, const lw_walk_request* request) {
  unsigned sizes = 0;
  for (size_t t = 0; t < request->nest->tensors; t++) {
    sizes |= (unsigned)lw_element_size(request->formats[t].dtype);
  }
  return (sizes & ~forms[kernel].sizes) == 0 &&
         (forms[kernel].is_general || !lw_needs_wide_indices(request->nest, request->formats));
}

static lw_launch* add_launch(lw_launches* launches, lw_cuda_kernel kernel,
                             lw_walk_request* request) {
  request->lanes = forms[kernel].lanes;
  request->packs = forms[kernel].packs;
  request->threads = LW_BLOCK_THREADS;
  lw_launch* launch = &launches->list[launches->count++];
  launch->kernel = kernel;
  launch->cluster = 1;
  launch->shared_bytes = 0;
  return launch;
}

// For a block to add up its threads' totals.
static size_t shared_sum_bytes(size_t sums) {
  return sums * LW_QUAD * LW_BLOCK_THREADS * sizeof(double);
}

// ---- Passes ------------------------------------------------------------------------------------

// Gives each slot of the program its place: inputs, outputs, the sum, temporaries; and constants.
// Returns how many places are not constants.
static size_t place_slots(const lw_program* program, uint8_t* places, lw_program_arguments* to) {
  static const lw_role order[] = {LW_INPUT, LW_OUTPUT, LW_SUM};
  uint8_t counts[LW_COUNT_OF(order)] = {0};
  uint8_t next = 0;
  for (size_t i = 0; i < LW_COUNT_OF(order); i++) {
    for (size_t t = 0; t < program->tensors; t++) {
      if (program->slots[t].role != order[i]) continue;
      places[t] = next++;
      counts[i]++;
    }
  }
  to->inputs = counts[0];
  to->outputs = counts[1];
  to->has_sum = counts[2] > 0;
  size_t constants = 0;
  for (size_t s = program->tensors; s < program->slot_count; s++) {
    const lw_slot* slot = &program->slots[s];
    places[s] = (uint8_t)(slot->role == LW_CONSTANT ? LW_FIRST_CONSTANT + constants
                                                    : program->tensors + slot->buffer);
    if (slot->role == LW_CONSTANT) to->constants[constants++] = slot->constant;
  }
  return program->tensors + program->buffers;
}

static void encode_steps(const lw_program* program, const uint8_t* places,
                         lw_program_arguments* to) {
  for (const lw_step* step = program->steps; step < program->steps + program->step_count; step++) {
    lw_cuda_step* encoded = &to->steps[to->step_count++];
    *encoded =
        (lw_cuda_step){step->kind, step->function, {0}, step->parameters[0], step->parameters[1]};
    for (int i = 0; i < step->inputs + step->outputs; i++) encoded->slot[i] = places[step->slot[i]];
    if (program->stored_type == LW_I32) encoded->function += LW_OTHER_FORM;
    if (step->kind == LW_STEP_GRADIENT_FROM_Y) {
      encoded->kind = LW_STEP_GRADIENT;
      encoded->function += LW_OTHER_FORM;
    } else if (step->kind == LW_STEP_SUM) {  // the kernel adds up what it finds in the sum's slot
      encoded->kind = LW_STEP_UNARY;
      encoded->function = LW_IDENTITY;
    }
    if (step->clamps) {
      const uint8_t result = encoded->slot[step->inputs];
      to->steps[to->step_count++] =
          (lw_cuda_step){LW_STEP_UNARY, LW_CLAMP, {result, result}, step->low, step->high};
    }
  }
}

// The kernel that keeps this program in registers: it is one step from inputs to all the outputs,
// or a binary one and an activation. Else the interpreter.
static lw_cuda_kernel choose_kernel(const lw_program_arguments* p, const lw_step* first,
                                    const lw_walk_request* request) {
  static const lw_cuda_kernel candidates[LW_STEP_END][2] = {
      [LW_STEP_UNARY] = {LW_KERNEL_UNARY_16, LW_KERNEL_UNARY},
      [LW_STEP_BINARY] = {LW_KERNEL_BINARY_16, LW_KERNEL_BINARY},
      [LW_STEP_GRADIENT] = {LW_KERNEL_GRADIENT_16, LW_KERNEL_GRADIENT},
      [LW_STEP_BINARY_GRADIENT] = {LW_KERNEL_BINARY_GRADIENT, LW_KERNEL_BINARY_GRADIENT}};
  const lw_cuda_step* steps = p->steps;
  const bool activates = p->step_count == 2 && steps[0].kind == LW_STEP_BINARY &&
                         steps[1].kind == LW_STEP_UNARY && steps[1].slot[0] == steps[0].slot[2];
  bool is_direct = request->kind == LW_MAP_WALK && (p->step_count == 1 || activates) &&
                   p->outputs == first->outputs;
  for (int i = 0; i < first->inputs; i++) is_direct &= steps[0].slot[i] < p->inputs;
  for (size_t i = 0; is_direct && i < 2; i++) {
    if (takes(candidates[steps[0].kind][i], request)) return candidates[steps[0].kind][i];
  }
  const bool is_plain = !p->has_sum && takes(LW_KERNEL_PROGRAM, request);
  return is_plain ? LW_KERNEL_PROGRAM : LW_KERNEL_GENERAL_PROGRAM;
}

static bool interprets(const lw_launch* launch) {
  return launch->kernel == LW_KERNEL_PROGRAM || launch->kernel == LW_KERNEL_GENERAL_PROGRAM;
}

static lw_walk_request request_for(const lw_pass* pass) {
  const lw_program* program = &pass->program;
  lw_walk_request request = {.kind = LW_MAP_WALK, .nest = &pass->nest, .formats = program->formats};
  for (size_t t = program->tensors; t-- > 0;) {
    if (program->slots[t].role == LW_INPUT) continue;
    request.outputs |= 1U << t;
    request.lead = t;
    if (program->slots[t].role != LW_SUM) continue;
    request.sums = 1U << t;
    request.line_dimensions = lw_dimensions_of(&pass->nest, t);
  }
  if (request.sums != 0) {
    request.kind = LW_SUM_WALK;
    request.lead = 0;  // dy
    return request;
  }
  request.line_dimensions = lw_tile_dimensions(&pass->nest, program->formats, request.outputs);
  if (request.line_dimensions != 0) request.kind = LW_TILE_WALK;
  return request;
}

// The interpreter keeps each slot of each thread in shared memory.
static size_t fit_slots(size_t slots, lw_walk_request* request) {
  const size_t pack_bytes = slots * LW_QUAD * sizeof(float);
  while (pack_bytes * request->packs * request->threads > LW_MAX_SHARED_BYTES) {
    *(request->packs > 1 ? &request->packs : &request->threads) /= 2;
  }
  if (request->kind == LW_TILE_WALK && request->threads < LW_BLOCK_THREADS) {
    request->kind = LW_MAP_WALK;
    request->line_dimensions = 0;
  }
  return pack_bytes * request->packs * request->threads;
}

void lw_launch_pass(const lw_gpu* gpu, const lw_pass* pass, lw_launches* launches) {
  if (pass->nest.count == 0) return;
  const lw_program* program = &pass->program;
  lw_program_arguments p = {0};
  uint8_t places[LW_MAX_SLOTS];
  const size_t slots = place_slots(program, places, &p);
  encode_steps(program, places, &p);

  lw_walk_request request = request_for(pass);
  const lw_step* first = program->steps;
  lw_launch* launch = add_launch(launches, choose_kernel(&p, first, &request), &request);
  if (interprets(launch)) {
    launch->shared_bytes = lw_max(fit_slots(slots, &request), shared_sum_bytes(p.has_sum));
  }
  lw_operand operands[LW_MAX_TENSORS];
  lw_plan_walk(gpu, &request, &p.walk, operands);
  for (size_t t = 0; t < program->tensors; t++) p.operands[places[t]] = operands[t];
  p.packs = (uint8_t)request.packs;
  p.transposes = request.kind == LW_TILE_WALK;
  if (interprets(launch)) {
    launch->arguments.program = p;
    return;
  }
  lw_step_arguments* direct = &launch->arguments.step;
  *direct = (lw_step_arguments){.walk = p.walk, .step = p.steps[0], .activation = p.steps[1]};
  if (p.step_count == 2) direct->step.slot[2] = direct->activation.slot[1];
  for (int i = 0; i < first->inputs + first->outputs; i++) {
    direct->operands[i] = p.operands[direct->step.slot[i]];
  }
}

// ---- Batch norm --------------------------------------------------------------------------------

// The nest of the operands, in which an absent one stays at NULL, and of the channel's index.
static void build_norm_nest(const lw_batch_norm_config* config,
                            const lw_batch_norm_tensors* tensors, lw_nest* nest) {
  const int64_t shape[LW_MAX_RANK] = {
      config->channels, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  const lw_view channel = {.rank = tensors->x->rank - tensors->channel_axis,
                           .shape = shape,
                           .element_size = tensors->x->element_size};
  const lw_view absent = {0};
  const lw_view* views[] = {tensors->x,      tensors->residual,  tensors->dy,
                            tensors->result, tensors->dresidual, &channel};
  for (size_t t = 0; t < LW_NORM_OPERANDS; t++) {
    if (views[t]->data == NULL) views[t] = &absent;
  }
  lw_build_nest(nest, views, LW_COUNT_OF(views), LW_NORM_X);
}

static unsigned norm_stages(const lw_norm_arguments* norm, bool is_backward) {
  if (!is_backward) return norm->training ? LW_MEASURE | LW_APPLY : LW_APPLY;
  if (!norm->training) return LW_SUM_GRADIENTS;
  const bool applies =
      norm->operands[LW_NORM_RESULT].data != NULL || norm->operands[LW_NORM_DRESIDUAL].data != NULL;
  return LW_MEASURE | LW_SUM_GRADIENTS | (applies ? LW_APPLY : 0);
}

static void launch_empty_batch(int64_t channels, const lw_channels* arrays, lw_launches* launches) {
  lw_launch* launch = add_launch(launches, LW_KERNEL_EMPTY_NORM, &(lw_walk_request){0});
  launch->arguments.norm = (lw_norm_arguments){
      .walk = {.lines = (uint64_t)channels, .groups = 1, .splits = 1, .threads = LW_BLOCK_THREADS},
      .arrays = *arrays};
}

void lw_launch_batch_norm(const lw_gpu* gpu, const lw_batch_norm_config* config,
                          const lw_batch_norm_tensors* tensors, const lw_channels* arrays,
                          bool is_backward, lw_launches* launches) {
  if (tensors->x->count == 0) {
    launch_empty_batch(config->channels, arrays, launches);
    return;
  }
  lw_nest nest;
  build_norm_nest(config, tensors, &nest);
  lw_format formats[LW_NORM_OPERANDS + 1];
  for (size_t t = 0; t < nest.tensors; t++) {
    formats[t] = (lw_format){config->dtype, config->y_quantization};
  }
  formats[LW_NORM_X].quantization = config->x_quantization;
  formats[LW_NORM_RESIDUAL].quantization = config->residual_quantization;
  const bool sums = config->training || tensors->wants_sums;
  lw_walk_request request = {.kind = sums ? LW_SUM_WALK : LW_CHANNEL_WALK,
                             .nest = &nest,
                             .formats = formats,
                             .line_dimensions = lw_dimensions_of(&nest, LW_NORM_OPERANDS),
                             .outputs = 1U << LW_NORM_RESULT | 1U << LW_NORM_DRESIDUAL,
                             .lead = LW_NORM_X};

  lw_cuda_kernel kernel = is_backward ? LW_KERNEL_NORM_BACKWARD : LW_KERNEL_NORM;
  if (lw_activates(config->activation) || tensors->residual->data != NULL ||
      tensors->dresidual->data != NULL || !takes(kernel, &request)) {
    kernel = is_backward ? LW_KERNEL_FUSED_NORM_BACKWARD : LW_KERNEL_FUSED_NORM;
  }
  lw_launch* launch = add_launch(launches, kernel, &request);
  lw_norm_arguments* norm = &launch->arguments.norm;
  *norm = (lw_norm_arguments){.arrays = *arrays,
                              .activation = config->activation,
                              .training = config->training,
                              .wants_sums = sums};
  lw_operand operands[LW_NORM_OPERANDS + 1];
  lw_plan_walk(gpu, &request, &norm->walk, operands);
  for (size_t t = 0; t < LW_NORM_OPERANDS; t++) norm->operands[t] = operands[t];
  norm->stages = norm_stages(norm, is_backward);
  launch->shared_bytes = lw_max(shared_sum_bytes(sums ? LW_MAX_SUMS : 0),
                                LW_QUAD * sizeof(lw_coefficients) << norm->walk.line_bits);

  if (!config->training) return;
  if (lw_groups_run_together(gpu, &norm->walk)) {
    launch->cluster = norm->walk.splits;
    return;
  }
  // Else a launch for each stage, as only the end of a launch makes all blocks wait.
  for (unsigned later = norm->stages & ~LW_MEASURE; later != 0; later &= later - 1) {
    lw_launch* next = &launches->list[launches->count++];
    *next = *launch;
    next->arguments.norm.stages = later & -later;
  }
  norm->stages = LW_MEASURE;
}

// ---- Scratch -----------------------------------------------------------------------------------

enum { COUNTER_BYTES = LW_MAX_SPLIT_GROUPS * sizeof(unsigned) };

static bool is_norm(const lw_launch* launch) { return launch->kernel >= LW_KERNEL_NORM; }

static size_t partial_sum_bytes(const lw_launch* launch) {
  const lw_walk* walk = &launch->arguments.walk;
  const bool sums = is_norm(launch) ? launch->arguments.norm.wants_sums
                                    : interprets(launch) && launch->arguments.program.has_sum;
  return sums && walk->splits > 1 ? walk->lines * walk->splits * LW_MAX_SUMS * sizeof(double) : 0;
}

size_t lw_scratch_bytes(const lw_launches* launches) {
  size_t most = 0;
  for (const lw_launch* launch = launches->list; launch < launches->list + launches->count;
       launch++) {
    const bool has_states = is_norm(launch) && launch->arguments.norm.training;
    const size_t states = has_states ? launch->arguments.walk.lines : 0;
    most = lw_max(most, partial_sum_bytes(launch) + states * sizeof(lw_channel_state));
  }
  return most == 0 ? 0 : COUNTER_BYTES + most;
}

void lw_place_scratch(lw_launches* launches, void* scratch) {
  if (scratch == NULL) return;
  char* after_counters = (char*)scratch + COUNTER_BYTES;
  const lw_partial_sums partial = {scratch, (double*)after_counters};
  for (lw_launch* launch = launches->list; launch < launches->list + launches->count; launch++) {
    if (interprets(launch)) launch->arguments.program.partial = partial;
    if (!is_norm(launch)) continue;
    launch->arguments.norm.partial = partial;
    launch->arguments.norm.states = (lw_channel_state*)(after_counters + partial_sum_bytes(launch));
  }
}
