#include "plan/program.h"

#include <math.h>

#include "base/integers.h"
#include "math/functions.h"

#define UNARY_COST(op, name, cost, ...)                                                    \
  [LW_STEP_UNARY + (op)] = (cost), [LW_STEP_GRADIENT + (op)] = (cost) + 2,                 \
                   [LW_STEP_GRADIENT_FROM_Y + (op)] = 3, [LW_STEP_OF_SUM + (op)] = (cost), \
                   [LW_STEP_GATED + (op)] = (cost),
#define BINARY_COST(op, name, cost) \
  [LW_STEP_BINARY + (op)] = (cost), [LW_STEP_BINARY_GRADIENT + (op)] = 2 * (cost),

// Beyond the loads and stores that every step has.
static const uint16_t costs[LW_STEP_END] = {[LW_STEP_GELU_RESIDUAL] = 20,
                                            [LW_STEP_DIVISOR_GRADIENT] = 16,
                                            LW_UNARY_FUNCTIONS(UNARY_COST)
                                                LW_BINARY_FUNCTIONS(BINARY_COST)};

typedef struct arity {
  uint8_t inputs, outputs;
} arity;

static const arity arities[LW_STEP_END] = {
    [LW_STEP_UNARY] = {1, 1},
    [LW_STEP_GRADIENT] = {2, 1},
    [LW_STEP_GRADIENT_FROM_Y] = {2, 1},
    [LW_STEP_BINARY] = {2, 1},
    [LW_STEP_BINARY_GRADIENT] = {3, 2},
    [LW_STEP_WIDEN] = {1, 1},
    [LW_STEP_NARROW] = {1, 1},
    [LW_STEP_LOOKUP] = {1, 1},
    [LW_STEP_BILINEAR] = {2, 1},
    [LW_STEP_SUM] = {1, 1},
    [LW_STEP_MOMENTS] = {2, 2},
    [LW_STEP_NORMALIZE] = {4, 1},
    [LW_STEP_GRADIENT_SUMS] = {3, 2},
    [LW_STEP_INFERENCE_GRADIENT] = {4, 3},
    [LW_STEP_TRAINING_GRADIENT] = {6, 1},
    [LW_STEP_NORMALIZE_RESIDUAL] = {5, 1},
    [LW_STEP_RELU_GRADIENT_SUMS] = {5, 2},
    [LW_STEP_RELU_TRAINING_GRADIENT] = {7, 1},
    [LW_STEP_FACTOR_GRADIENT] = {3, 2},
    [LW_STEP_DIVISOR_GRADIENT] = {3, 2},
};

size_t lw_step_cost(const lw_step* step) {
  return costs[step->kind + step->function] + step->inputs + 2U * step->outputs;
}

static lw_slot_id add_slot(lw_program* program, lw_slot slot) {
  program->slots[program->slot_count] = slot;
  return (lw_slot_id)program->slot_count++;
}

lw_slot_id lw_add_temporary(lw_program* program) {
  return add_slot(program, (lw_slot){.role = LW_TEMPORARY, .buffer = (uint8_t)program->buffers++});
}

lw_slot_id lw_add_constant(lw_program* program, float value) {
  return add_slot(program, (lw_slot){.role = LW_CONSTANT, .is_constant = true, .constant = value});
}

lw_step* lw_add_step(lw_program* program, lw_step_kind kind, int function,
                     const lw_slot_id* slots) {
  const arity count = arities[kind];
  lw_phase* phase = &program->phases[program->phase_count - 1];
  lw_step* step = &program->steps[program->step_count++];
  *step = (lw_step){.kind = (uint8_t)kind,
                    .function = (uint8_t)function,
                    .inputs = count.inputs,
                    .outputs = count.outputs};
  for (int i = 0; i < count.inputs + count.outputs; i++) {
    step->slot[i] = slots[i];
    if (slots[i] >= program->tensors) continue;
    const uint16_t tensor = (uint16_t)(1U << slots[i]);
    if (i < count.inputs) {
      phase->reads |= tensor & ~phase->writes;
    } else if (program->slots[slots[i]].role == LW_SUM) {
      phase->sums |= tensor;
    } else {
      phase->writes |= tensor;
    }
  }
  phase->end_step++;
  program->cost += lw_step_cost(step);
  return step;
}

lw_step* lw_add_unary_step(lw_program* program, lw_step_kind kind, lw_activation function,
                           const lw_slot_id* slots) {
  lw_step* step = lw_add_step(program, kind, function.op, slots);
  step->parameters[0] = function.alpha;
  step->parameters[1] = function.beta;
  return step;
}

void lw_clamp_result(lw_step* step, lw_activation clamp) {
  step->clamps = true;
  step->low = clamp.alpha;
  step->high = clamp.op == LW_RELU ? INFINITY : clamp.beta;
}

void lw_add_activated_step(lw_program* program, lw_step_kind kind, int function,
                           const lw_slot_id* inputs, lw_activation activation, lw_slot_id result) {
  const bool clamps = program->stored_type != LW_I32 && lw_is_clamp(activation);
  const bool in_one_step =
      clamps || activation.op == LW_NO_ACTIVATION || activation.op == LW_IDENTITY;
  const lw_slot_id value = in_one_step ? result : lw_add_temporary(program);
  lw_slot_id slots[LW_STEP_SLOTS] = {0};
  for (int i = 0; i < arities[kind].inputs; i++) slots[i] = inputs[i];
  slots[arities[kind].inputs] = value;
  lw_step* step = lw_add_step(program, kind, function, slots);
  if (clamps) lw_clamp_result(step, activation);
  if (!in_one_step) {
    lw_add_unary_step(program, LW_STEP_UNARY, activation, (lw_slot_id[]){value, result});
  }
}

bool lw_is_read_after(const lw_program* program, size_t step, lw_slot_id slot) {
  for (size_t s = step + 1; s < program->step_count; s++) {
    for (int i = 0; i < program->steps[s].inputs; i++) {
      if (program->steps[s].slot[i] == slot) return true;
    }
  }
  return false;
}

void lw_share_buffers(lw_program* program) {
  uint8_t last_use[LW_MAX_SLOTS];
  for (size_t s = 0; s < program->step_count; s++) {
    const lw_step* step = &program->steps[s];
    for (int i = 0; i < step->inputs + step->outputs; i++) last_use[step->slot[i]] = (uint8_t)s;
  }
  uint8_t busy_until[LW_MAX_STEPS];
  program->buffers = 0;
  for (size_t s = 0; s < program->step_count; s++) {
    const lw_step* step = &program->steps[s];
    for (int i = step->inputs; i < step->inputs + step->outputs; i++) {
      if (program->slots[step->slot[i]].role != LW_TEMPORARY) continue;
      // A step's own inputs stay live: they may be laid out differently from its result.
      size_t buffer = 0;
      while (buffer < program->buffers && busy_until[buffer] >= s) buffer++;
      program->buffers = lw_max(program->buffers, buffer + 1);
      busy_until[buffer] = last_use[step->slot[i]];
      program->slots[step->slot[i]].buffer = (uint8_t)buffer;
    }
  }
}
