#include "engine/fuse.h"

#include <math.h>
#include <string.h>

#include "library.h"

static bool is_binary(const lw_step* step, lw_binary_op function) {
  return step->kind == LW_STEP_BINARY && step->function == function;
}

// The step that computes input `i` of step `s` for it alone, if it may as well run there.
static lw_step* private_producer(const lw_program* program, size_t s, int i) {
  const lw_step* consumer = &program->steps[s];
  const lw_slot_id value = consumer->slot[i];
  if (program->slots[value].role != LW_TEMPORARY || program->slots[value].is_constant) return NULL;
  if (lw_is_read_after(program, s, value)) return NULL;
  if (consumer->inputs == 2 && consumer->slot[0] == consumer->slot[1]) return NULL;
  for (lw_step* step = program->steps + s; step-- > program->steps;) {
    if (step->outputs != 1) return NULL;
    const lw_slot_id result = step->slot[step->inputs];
    if (result == value) return step->clamps ? NULL : step;
    // An output in between may be the memory of one of the producer's inputs.
    if (result < program->tensors || memchr(step->slot, value, step->inputs) != NULL) return NULL;
  }
  return NULL;
}

static void remove_step(lw_program* program, lw_step* step) {
  const size_t index = (size_t)(step - program->steps);
  memmove(step, step + 1, (--program->step_count - index) * sizeof *step);
  for (size_t p = 0; p < program->phase_count; p++) {
    program->phases[p].first_step -= program->phases[p].first_step > index;
    program->phases[p].end_step -= program->phases[p].end_step > index;
  }
}

// Each of the five rules rewrites step `s`, and returns the producer that it has taken in.

// clamp(a op b)
static lw_step* fuse_clamp(const lw_program* program, size_t s) {
  lw_step* step = &program->steps[s];
  const lw_activation function = {step->function, step->parameters[0], step->parameters[1]};
  if (step->kind != LW_STEP_UNARY || !lw_is_clamp(function)) return NULL;
  lw_step* producer = private_producer(program, s, 0);
  if (producer == NULL ||
      (producer->kind != LW_STEP_BINARY && producer->kind != LW_STEP_WEIGHTED_SUM)) {
    return NULL;
  }
  const lw_slot_id result = step->slot[1];
  *step = *producer;
  step->slot[2] = result;
  lw_clamp_result(step, function);
  return producer;
}

// f(a + b)
static lw_step* fuse_sum(const lw_program* program, size_t s) {
  lw_step* step = &program->steps[s];
  if (step->kind != LW_STEP_UNARY || !lw_has_kernel(LW_STEP_OF_SUM + step->function)) return NULL;
  lw_step* sum = private_producer(program, s, 0);
  if (sum == NULL || !is_binary(sum, LW_ADD)) return NULL;
  if (program->slots[sum->slot[0]].is_constant || program->slots[sum->slot[1]].is_constant)
    return NULL;
  step->kind = LW_STEP_OF_SUM;
  step->inputs = 2;
  step->slot[2] = step->slot[1];
  memcpy(step->slot, sum->slot, 2);
  return sum;
}

static bool is_whole_tensor(const lw_nest* nest, lw_slot_id slot) {
  bool whole = slot < nest->tensors;
  for (size_t d = 0; whole && d < nest->rank; d++) whole = nest->stride[d][slot] != 0;
  return whole;
}

// f(a) * b, unless a is broadcast: f is then better computed once for all its repeats.
static lw_step* fuse_gate(const lw_pass* pass, size_t s, int i) {
  const lw_program* program = &pass->program;
  lw_step* step = &program->steps[s];
  const lw_slot_id other = step->slot[!i];
  if (!is_binary(step, LW_MUL) || step->clamps || program->slots[other].is_constant) return NULL;
  lw_step* gate = private_producer(program, s, i);
  if (gate == NULL || gate->kind != LW_STEP_UNARY ||
      !lw_has_kernel(LW_STEP_GATED + gate->function) ||
      !is_whole_tensor(&pass->nest, gate->slot[0])) {
    return NULL;
  }
  step->kind = LW_STEP_GATED;
  step->function = gate->function;
  memcpy(step->parameters, gate->parameters, sizeof step->parameters);
  step->slot[0] = gate->slot[0];
  step->slot[1] = other;
  return gate;
}

// gelu(a + b) + c, where the activation hides the time that c takes to load
static lw_step* fuse_residual(const lw_pass* pass, size_t s, int i) {
  const lw_program* program = &pass->program;
  lw_step* step = &program->steps[s];
  const lw_slot_id residual = step->slot[!i];
  if (!is_binary(step, LW_ADD) || step->clamps || !is_whole_tensor(&pass->nest, residual))
    return NULL;
  lw_step* gelu = private_producer(program, s, i);
  if (gelu == NULL || gelu->kind != LW_STEP_OF_SUM || gelu->function != LW_GELU) return NULL;
  if (!is_whole_tensor(&pass->nest, gelu->slot[0]) &&
      !is_whole_tensor(&pass->nest, gelu->slot[1])) {
    return NULL;
  }
  *step = (lw_step){.kind = LW_STEP_GELU_RESIDUAL,
                    .inputs = 3,
                    .outputs = 1,
                    .slot = {gelu->slot[0], gelu->slot[1], residual, step->slot[2]}};
  return gelu;
}

// constant * a + b, where b may be such a product already
static lw_step* fuse_weight(const lw_program* program, size_t s, int i) {
  lw_step* step = &program->steps[s];
  const bool is_plain = is_binary(step, LW_ADD) || is_binary(step, LW_SUB);
  const bool has_unit_weight =
      step->kind == LW_STEP_WEIGHTED_SUM && fabsf(step->parameters[i]) == 1;
  if ((!is_plain && !has_unit_weight) || !lw_has_kernel(LW_STEP_WEIGHTED_SUM)) return NULL;
  if (program->slots[step->slot[0]].is_constant) return NULL;
  lw_step* product = private_producer(program, s, i);
  if (product == NULL || !is_binary(product, LW_MUL)) return NULL;
  const int constant = program->slots[product->slot[1]].role == LW_CONSTANT;
  const lw_slot* weight = &program->slots[product->slot[constant]];
  if (weight->role != LW_CONSTANT) return NULL;
  if (is_plain) {
    step->parameters[0] = 1;
    step->parameters[1] = step->function == LW_ADD ? 1 : -1;
    step->kind = LW_STEP_WEIGHTED_SUM;
    step->function = 0;
  }
  step->parameters[i] = step->parameters[i] > 0 ? weight->constant : -weight->constant;
  step->slot[i] = product->slot[!constant];
  return product;
}

void lw_fuse_steps(lw_pass* pass) {
  lw_program* program = &pass->program;
  const size_t unfused = program->step_count;
  for (size_t s = 1; s < program->step_count;) {
    lw_step* taken = fuse_clamp(program, s);
    if (taken == NULL) taken = fuse_sum(program, s);
    for (int i = 0; taken == NULL && i < 2; i++) {
      taken = fuse_gate(pass, s, i);
      if (taken == NULL) taken = fuse_residual(pass, s, i);
      if (taken == NULL) taken = fuse_weight(program, s, i);
    }
    if (taken != NULL) remove_step(program, taken);
    s = taken != NULL ? s - 1 : s + 1;
  }
  if (program->step_count < unfused) lw_share_buffers(program);
}
