// Binary operators, backward. A pass can sum one gradient; where both operands are broadcast, each
// gets its own.
#include "base/integers.h"
#include "engine/reduce.h"
#include "library.h"
#include "operators/binary.h"
#include "operators/functions.h"
#include "plan/overlap.h"

enum { A, B, DY, DA, DB, VIEWS };

static bool needs_operands(const lw_binary_config* config) {
  return config->op > LW_SUB || lw_activates(config->activation);
}

static lw_pass* start_pass(lw_binary_operator* self) {
  lw_task* task = &self->tasks[self->task_count++];
  lw_start_task(task);
  return &task->pass;
}

// Copies a view, or with none, fills with zeros.
static void add_copy(lw_binary_operator* self, const lw_view* from, const lw_view* to) {
  lw_pass* pass = start_pass(self);
  lw_program* program = &pass->program;
  const lw_format format = {.dtype = self->config.dtype};
  const lw_slot_id output = lw_add_tensor(program, LW_OUTPUT, format);
  const lw_slot_id input =
      from != NULL ? lw_add_tensor(program, LW_INPUT, format) : lw_add_constant(program, 0);
  lw_add_step(program, LW_STEP_UNARY, LW_IDENTITY, (lw_slot_id[]){input, output});
  lw_complete_pass(pass, (const lw_view*[]){to, from}, 0);
}

// One step does it all for a tensor times, or over, a broadcast operand, which acts as a
// coefficient.
static bool add_scaling_gradients(lw_binary_operator* self, const lw_view* views) {
  const lw_binary_config* config = &self->config;
  const lw_step_kind kind =
      config->op == LW_MUL ? LW_STEP_FACTOR_GRADIENT : LW_STEP_DIVISOR_GRADIENT;
  const size_t count = views[DY].count;
  const int small = config->op == LW_MUL && views[A].count != count ? A : B;
  const int full = A + B - small;
  if ((config->op != LW_MUL && config->op != LW_DIV) || lw_activates(config->activation) ||
      config->device != LW_CPU || !lw_has_kernel(kind) || views[full].count != count ||
      views[small].count == count || lw_has_repeats(&views[small])) {
    return false;
  }
  const lw_view* order[] = {&views[small], &views[full], &views[DY], &views[DA + full],
                            &views[DA + small]};
  const lw_role roles[] = {LW_COEFFICIENT, LW_INPUT, LW_INPUT, LW_OUTPUT, LW_SUM};
  lw_slot_id slots[LW_COUNT_OF(roles)];
  lw_pass* pass = start_pass(self);
  for (size_t t = 0; t < LW_COUNT_OF(roles); t++) {
    slots[t] = lw_add_tensor(&pass->program, roles[t], (lw_format){.dtype = config->dtype});
  }
  lw_add_step(&pass->program, kind, 0, slots);
  lw_complete_pass(pass, order, 2);
  return true;
}

// The pass leaves out a gradient that is NULL.
static void add_gradients(lw_binary_operator* self, const lw_view* views, const lw_view* da,
                          const lw_view* db) {
  const lw_binary_config* config = &self->config;
  const lw_view* const gradients[] = {da, db};
  const lw_format format = {.dtype = config->dtype};
  lw_pass* pass = start_pass(self);
  lw_program* program = &pass->program;
  const lw_view* order[VIEWS] = {&views[DY]};
  lw_slot_id upstream = lw_add_tensor(program, LW_INPUT, format);
  lw_slot_id operands[2] = {0};
  lw_slot_id outputs[2] = {0};
  for (int i = A; i <= B; i++) {
    if (needs_operands(config)) {
      operands[i] = lw_add_tensor(program, LW_INPUT, format);
      order[operands[i]] = &views[i];
    }
    if (gradients[i] != NULL) {
      const bool is_summed = gradients[i]->count != views[DY].count;
      outputs[i] = lw_add_tensor(program, is_summed ? LW_SUM : LW_OUTPUT, format);
      order[outputs[i]] = gradients[i];
    }
  }

  if (lw_activates(config->activation)) {
    const lw_slot_id result = lw_add_temporary(program);
    const lw_slot_id slots[] = {result, upstream, lw_add_temporary(program)};
    lw_add_step(program, LW_STEP_BINARY, config->op,
                (lw_slot_id[]){operands[A], operands[B], result});
    lw_add_unary_step(program, LW_STEP_GRADIENT, config->activation, slots);
    upstream = slots[2];
  }
  // Add and sub pass the upstream gradient on as it is, but for sub's sign.
  lw_slot_id terms[2] = {upstream, upstream};
  for (int i = A; i <= B; i++) {
    const bool negates = config->op == LW_SUB && i == B && gradients[i] != NULL;
    if (config->op <= LW_SUB && !negates) continue;
    const bool is_stored = gradients[i] != NULL && program->slots[outputs[i]].role == LW_OUTPUT;
    terms[i] = is_stored ? outputs[i] : lw_add_temporary(program);
    if (negates) lw_add_step(program, LW_STEP_UNARY, LW_NEG, (lw_slot_id[]){upstream, terms[i]});
  }
  if (config->op > LW_SUB) {
    lw_add_step(program, LW_STEP_BINARY_GRADIENT, config->op,
                (lw_slot_id[]){operands[A], operands[B], upstream, terms[A], terms[B]});
  }
  for (int i = A; i <= B; i++) {
    if (gradients[i] == NULL || terms[i] == outputs[i]) continue;
    const bool is_summed = program->slots[outputs[i]].role == LW_SUM;
    lw_add_step(program, is_summed ? LW_STEP_SUM : LW_STEP_UNARY, is_summed ? 0 : LW_IDENTITY,
                (lw_slot_id[]){terms[i], outputs[i]});
  }
  lw_complete_pass(pass, order, 0);
}

static void sum_scope(const void* argument, const lw_scope* scope) {
  lw_sum(scope, 0);
  for (size_t g = 0; g < scope->groups; g++) {
    lw_store_totals(scope->schedule, scope->first_group + g,
                    scope->totals[0] + g * scope->schedule->tiling.kept);
  }
}

static void run_backward(const void* argument, const lw_team* team) {
  const lw_binary_operator* self = argument;
  for (const lw_task* task = self->tasks; task < self->tasks + self->task_count; task++) {
    if (task->pass.program.phases[0].sums != 0) {
      lw_for_each_scope(&task->schedule, self->base.partial_sums.memory, team, sum_scope, NULL);
    } else {
      lw_run_pass(&task->schedule, team);
    }
  }
}

static lw_status find_waiting_room(lw_operator* op, lw_view* view) {
  if (op->cuda != NULL) return lw_cuda_reserve_tensor(op->cuda, view);
  LW_TRY(lw_reserve(op, &op->waiting, (size_t)view->high));
  view->data = op->waiting.memory;
  return LW_OK;
}

// With both operands broadcast, each gradient's pass reads the other operand, so a gradient that
// overwrites its own operand goes last. If both do, the smaller waits in scratch.
static lw_status add_two_sums(lw_binary_operator* self, const lw_view* views) {
  const bool overwrites_a = views[DA].data == views[A].data;
  const bool waits = overwrites_a && views[DB].data == views[B].data;
  const int first = (waits ? views[DB].count < views[DA].count : overwrites_a) ? DB : DA;
  lw_view early = views[first];
  if (waits) {
    const lw_input dense = {.rank = early.rank, .shape = early.shape};
    LW_TRY(lw_view_shape(&early, early.name, dense, early.element_size));
    LW_TRY(find_waiting_room(&self->base, &early));
  }
  add_gradients(self, views, first == DA ? &early : NULL, first == DB ? &early : NULL);
  add_gradients(self, views, first == DB ? &views[DA] : NULL, first == DA ? &views[DB] : NULL);
  if (waits) add_copy(self, &early, &views[first]);
  return LW_OK;
}

static lw_status add_passes(lw_binary_operator* self, const lw_view* views) {
  const lw_view* da = views[DA].data != NULL ? &views[DA] : NULL;
  const lw_view* db = views[DB].data != NULL ? &views[DB] : NULL;
  const size_t count = views[DY].count;
  self->task_count = 0;
  if (count == 0) {
    if (da != NULL) add_copy(self, NULL, da);
    if (db != NULL) add_copy(self, NULL, db);
  } else if (da != NULL && db != NULL && da->count != count && db->count != count) {
    return add_two_sums(self, views);
  } else if (da != NULL && db != NULL && add_scaling_gradients(self, views)) {
    return LW_OK;
  } else if (da != NULL || db != NULL) {
    add_gradients(self, views, da, db);
  }
  return LW_OK;
}

lw_status lw_setup_binary_backward(lw_operator* op, lw_input a, lw_input b, lw_input dy,
                                   lw_output da, lw_output db) {
  LW_TRY(lw_start_setup(op, LW_BINARY));
  lw_binary_operator* self = (lw_binary_operator*)op;
  self->layouts.tensors = 0;
  LW_TRY(lw_check_differentiable(self->config.dtype));
  const size_t element_size = lw_element_size(self->config.dtype);
  lw_status (*const view_operand)(lw_view*, const char*, lw_input, size_t) =
      needs_operands(&self->config) ? lw_view_tensor : lw_view_shape;
  lw_view views[VIEWS];
  LW_TRY(view_operand(&views[A], "a", a, element_size));
  LW_TRY(view_operand(&views[B], "b", b, element_size));
  LW_TRY(lw_view_tensor(&views[DY], "dy", dy, element_size));
  LW_TRY(lw_check_broadcast(views, 2, &views[DY]));
  LW_TRY(lw_view_like_if(da.data != NULL, &views[DA], "da", lw_as_input(da), &views[A]));
  LW_TRY(lw_view_like_if(db.data != NULL, &views[DB], "db", lw_as_input(db), &views[B]));
  LW_TRY(lw_check_overlaps(views, DA, VIEWS));
  LW_TRY(add_passes(self, views));
  if (op->cuda != NULL) return lw_bind_on_gpu(op, views, VIEWS, self->tasks, self->task_count);

  float work = 0;
  size_t scratch_bytes = 0;
  for (lw_task* task = self->tasks; task < self->tasks + self->task_count; task++) {
    lw_make_schedule(&task->schedule, &task->pass);
    work += task->schedule.work;
    scratch_bytes = lw_max(scratch_bytes, lw_partial_sum_bytes(&task->schedule));
  }
  LW_TRY(lw_reserve(op, &op->partial_sums, scratch_bytes));
  return lw_bind(op, run_backward, self, work);
}
