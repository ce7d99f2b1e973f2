// Chains: a caller's expression, written as one program.
#include <stdio.h>
#include <string.h>

#include "operators/functions.h"
#include "operators/map.h"

typedef struct chain_operator {
  lw_operator base;
  lw_chain_config config;  // points to the copies below
  lw_chain_input given_inputs[LW_CHAIN_MAX_INPUTS];
  lw_chain_step given_steps[LW_CHAIN_MAX_STEPS];
  lw_chain_output given_outputs[LW_CHAIN_MAX_OUTPUTS];
  lw_layouts layouts;
  lw_task task;
  lw_step steps[LW_MAX_STEPS];
  lw_slot slots[LW_MAX_SLOTS];
} chain_operator;

static const char* const input_names[LW_CHAIN_MAX_INPUTS] = {
    "input 0", "input 1", "input 2", "input 3", "input 4", "input 5", "input 6", "input 7"};
static const char* const output_names[LW_CHAIN_MAX_OUTPUTS] = {"output 0", "output 1", "output 2",
                                                               "output 3"};

// ---- Checks ------------------------------------------------------------------------------------

static lw_status check_list(const void* list, size_t count, size_t most, const char* item) {
  LW_REQUIRE(count <= most, LW_ERROR_ARGUMENT,
             "%s %zu is past the limit: a chain has at most %zu %ss, not %zu", item, most, most,
             item, count);
  LW_REQUIRE(count > 0, LW_ERROR_ARGUMENT, "%s_count is 0", item);
  LW_REQUIRE(list != NULL, LW_ERROR_ARGUMENT, "%ss is NULL", item);
  return LW_OK;
}

static lw_status check_format(lw_dtype dtype, lw_quantization quantization, const char* name) {
  LW_REQUIRE(dtype != LW_I32, LW_ERROR_UNSUPPORTED, "%s: chains do not take LW_I32", name);
  return lw_check_format((lw_format){dtype, quantization}, name);
}

static lw_status check_value(const lw_chain_config* config, size_t step, const char* name,
                             lw_value value) {
  LW_REQUIRE(value.source >= LW_FROM_INPUT && value.source <= LW_FROM_CONSTANT, LW_ERROR_ARGUMENT,
             "step %zu: the source of %s, %d, is unset or unknown", step, name, (int)value.source);
  LW_REQUIRE(value.source != LW_FROM_INPUT || value.index < config->input_count, LW_ERROR_ARGUMENT,
             "step %zu: %s is input %u, but there are %zu inputs", step, name,
             (unsigned)value.index, config->input_count);
  LW_REQUIRE(value.source != LW_FROM_STEP || value.index < step, LW_ERROR_ARGUMENT,
             "step %zu: %s is the result of step %u, which does not come before it", step, name,
             (unsigned)value.index);
  return LW_OK;
}

static lw_status check_function(const lw_chain_step* step, const char* role) {
  LW_REQUIRE((step->unary == 0) != (step->binary == 0), LW_ERROR_ARGUMENT,
             "%s: set either unary or binary; they are %d and %d", role, (int)step->unary,
             (int)step->binary);
  if (step->unary != 0) {
    LW_REQUIRE(step->b.source == 0, LW_ERROR_ARGUMENT, "%s: a unary function takes no b", role);
    return lw_check_unary((lw_activation){step->unary, step->alpha, step->beta}, LW_F32, role);
  }
  LW_REQUIRE(step->alpha == 0 && step->beta == 0, LW_ERROR_ARGUMENT,
             "%s: a binary function takes neither alpha nor beta, but they are %g and %g", role,
             step->alpha, step->beta);
  return lw_check_binary(step->binary, LW_F32, role);
}

static lw_status check_step(const lw_chain_config* config, size_t index) {
  const lw_chain_step* step = &config->steps[index];
  char role[16];
  (void)snprintf(role, sizeof role, "step %d", (int)index);
  LW_TRY(check_function(step, role));
  LW_TRY(check_value(config, index, "a", step->a));
  return step->binary != 0 ? check_value(config, index, "b", step->b) : LW_OK;
}

static lw_status check_config(const lw_chain_config* config) {
  LW_TRY(check_list(config->inputs, config->input_count, LW_CHAIN_MAX_INPUTS, "input"));
  LW_TRY(check_list(config->steps, config->step_count, LW_CHAIN_MAX_STEPS, "step"));
  LW_TRY(check_list(config->outputs, config->output_count, LW_CHAIN_MAX_OUTPUTS, "output"));
  for (size_t i = 0; i < config->input_count; i++) {
    LW_TRY(check_format(config->inputs[i].dtype, config->inputs[i].quantization, input_names[i]));
  }
  for (size_t i = 0; i < config->step_count; i++) LW_TRY(check_step(config, i));
  for (size_t i = 0; i < config->output_count; i++) {
    const lw_chain_output* output = &config->outputs[i];
    LW_TRY(check_format(output->dtype, output->quantization, output_names[i]));
    LW_REQUIRE(output->step < config->step_count, LW_ERROR_ARGUMENT,
               "output %zu stores step %u, but there are %zu steps", i, (unsigned)output->step,
               config->step_count);
  }
  return LW_OK;
}

// ---- The program -------------------------------------------------------------------------------

// The mask of the steps that some output depends on.
static uint64_t live_steps(const lw_chain_config* config) {
  uint64_t live = 0;
  for (size_t i = 0; i < config->output_count; i++) live |= UINT64_C(1) << config->outputs[i].step;
  for (size_t s = config->step_count; s-- > 0;) {
    const lw_chain_step* step = &config->steps[s];
    if (!(live >> s & 1)) continue;
    if (step->a.source == LW_FROM_STEP) live |= UINT64_C(1) << step->a.index;
    if (step->b.source == LW_FROM_STEP) live |= UINT64_C(1) << step->b.index;
  }
  return live;
}

static lw_slot_id slot_of(lw_program* program, const lw_slot_id* results, lw_value value) {
  if (value.source == LW_FROM_CONSTANT) return lw_add_constant(program, value.constant);
  return value.source == LW_FROM_STEP ? results[value.index] : (lw_slot_id)value.index;
}

// A step writes straight to its output, unless it is a constant that has yet to be spread.
static lw_slot_id result_slot(lw_program* program, const lw_chain_config* config, size_t step,
                              bool is_constant) {
  for (size_t i = 0; !is_constant && i < config->output_count; i++) {
    if (config->outputs[i].step == step) return (lw_slot_id)(config->input_count + i);
  }
  const lw_slot_id result = lw_add_temporary(program);
  program->slots[result].is_constant = is_constant;
  return result;
}

static void write_program(lw_program* program, const lw_chain_config* config) {
  for (const lw_chain_input* in = config->inputs; in < config->inputs + config->input_count; in++) {
    lw_add_tensor(program, LW_INPUT, (lw_format){in->dtype, in->quantization});
  }
  for (size_t i = 0; i < config->output_count; i++) {
    const lw_chain_output* output = &config->outputs[i];
    lw_add_tensor(program, LW_OUTPUT, (lw_format){output->dtype, output->quantization});
  }
  const uint64_t live = live_steps(config);
  lw_slot_id results[LW_CHAIN_MAX_STEPS] = {0};
  for (size_t s = 0; s < config->step_count; s++) {
    const lw_chain_step* step = &config->steps[s];
    if (!(live >> s & 1)) continue;
    const lw_slot_id a = slot_of(program, results, step->a);
    const lw_slot_id b = step->binary != 0 ? slot_of(program, results, step->b) : a;
    results[s] = result_slot(program, config, s,
                             program->slots[a].is_constant && program->slots[b].is_constant);
    if (step->binary != 0) {
      lw_add_step(program, LW_STEP_BINARY, step->binary, (lw_slot_id[]){a, b, results[s]});
    } else {
      const lw_activation function = {step->unary, step->alpha, step->beta};
      lw_add_unary_step(program, LW_STEP_UNARY, function, (lw_slot_id[]){a, results[s]});
    }
  }
  for (size_t i = 0; i < config->output_count; i++) {
    const lw_slot_id slots[] = {results[config->outputs[i].step],
                                (lw_slot_id)(config->input_count + i)};
    if (slots[0] != slots[1]) lw_add_step(program, LW_STEP_UNARY, LW_IDENTITY, slots);
  }
  lw_share_buffers(program);
}

lw_status lw_create_chain(const lw_chain_config* config, lw_operator** op) {
  LW_TRY(lw_start_create(config, op));
  LW_TRY(check_config(config));
  LW_TRY(lw_new_operator(LW_CHAIN, config->device, sizeof(chain_operator), op));
  chain_operator* self = (chain_operator*)*op;
  self->config = *config;
  self->config.inputs =
      memcpy(self->given_inputs, config->inputs, config->input_count * sizeof *config->inputs);
  self->config.steps =
      memcpy(self->given_steps, config->steps, config->step_count * sizeof *config->steps);
  self->config.outputs =
      memcpy(self->given_outputs, config->outputs, config->output_count * sizeof *config->outputs);
  self->layouts.tensors = 0;
  return LW_OK;
}

lw_status lw_setup_chain(lw_operator* op, const lw_input* inputs, const lw_output* outputs) {
  LW_TRY(lw_start_setup(op, LW_CHAIN));
  LW_REQUIRE_POINTER(inputs);
  LW_REQUIRE_POINTER(outputs);
  chain_operator* self = (chain_operator*)op;
  lw_input tensors[LW_MAX_TENSORS];
  const char* names[LW_MAX_TENSORS];
  for (size_t t = 0; t < self->config.input_count + self->config.output_count; t++) {
    const bool is_input = t < self->config.input_count;
    tensors[t] = is_input ? inputs[t] : lw_as_input(outputs[t - self->config.input_count]);
    names[t] = is_input ? input_names[t] : output_names[t - self->config.input_count];
  }
  if (lw_move_map(op, &self->task, &self->layouts, tensors)) return LW_OK;
  lw_start_program(&self->task.pass.program, self->steps, self->slots);
  write_program(&self->task.pass.program, &self->config);
  return lw_setup_map(op, &self->task, &self->layouts,
                      (lw_map){tensors, names, self->config.input_count});
}
