#include "operators/map.h"

#include "base/integers.h"
#include "engine/sweep.h"
#include "plan/dense.h"
#include "plan/overlap.h"

// With one output, which only its last step writes, a program has nothing to defer.
LW_INLINE bool describe_dense(lw_pass* pass, const lw_map* map, lw_view* views) {
  const lw_format* formats = pass->program.formats;
  if (pass->program.tensors != map->inputs + 1) return false;
  if (map->inputs == 1) return lw_nest_dense_tensors(&pass->nest, views, map->tensors, formats, 1);
  return map->inputs == 2 && lw_nest_dense_tensors(&pass->nest, views, map->tensors, formats, 2);
}

static lw_status describe(lw_pass* pass, lw_map map, lw_view* views) {
  const lw_program* program = &pass->program;
  const lw_view* order[LW_MAX_TENSORS];
  LW_TRY(lw_view_tensors(views, map.names, map.tensors, program->formats, program->tensors));
  for (size_t t = 0; t < program->tensors; t++) {
    if (t >= map.inputs) LW_TRY(lw_check_broadcast(views, map.inputs, &views[t]));
    order[t] = &views[t];
  }
  LW_TRY(lw_check_overlaps(views, map.inputs, program->tensors));
  lw_complete_pass(pass, order, map.inputs);
  return LW_OK;
}

static void remember(lw_layouts* layouts, const lw_nest* nest, const lw_view* views,
                     size_t inputs) {
  int64_t* number = layouts->numbers;
  for (size_t t = 0; t < nest->tensors; t++) {
    const lw_view* view = &views[t];
    if (2 * view->rank > (size_t)(layouts->numbers + LW_COUNT_OF(layouts->numbers) - number))
      return;
    for (size_t i = 0; i < view->rank; i++) *number++ = view->shape[i];
    for (size_t i = 0; view->strides != NULL && i < view->rank; i++) *number++ = view->strides[i];
    unsigned same_as = 0;
    for (size_t other = 0; t >= inputs && other < t; other++) {
      same_as |= (unsigned)lw_same_elements(&views[other], view) << other;
    }
    layouts->layout[t] = (struct lw_layout){view->rank,
                                            view->strides != NULL,
                                            (uint16_t)same_as,
                                            (uint8_t)(view->element_size - 1),
                                            view->low,
                                            view->high,
                                            nest->data[t] - view->data};
  }
  layouts->inputs = inputs;
  layouts->tensors = nest->tensors;
}

lw_status lw_bind_pass(lw_operator* op, lw_task* task) {
  lw_make_schedule(&task->schedule, &task->pass);
  return lw_bind(op, lw_run_pass, &task->schedule, task->schedule.work);
}

lw_status lw_setup_map(lw_operator* op, lw_task* task, lw_layouts* layouts, lw_map map) {
  lw_view views[LW_MAX_TENSORS];
  layouts->tensors = 0;
  if (op->cuda != NULL || !describe_dense(&task->pass, &map, views)) {
    LW_TRY(describe(&task->pass, map, views));
  }
  if (op->cuda != NULL) return lw_bind_on_gpu(op, views, task->pass.program.tensors, task, 1);
  LW_TRY(lw_bind_pass(op, task));
  if (task->pass.nest.count > 0) remember(layouts, &task->pass.nest, views, map.inputs);
  return LW_OK;
}

static bool differ(const int64_t* given, const int64_t* remembered, size_t count) {
  int64_t difference = 0;
  for (size_t i = 0; i < count; i++) difference |= given[i] ^ remembered[i];
  return difference != 0;
}

// Anything out of the ordinary returns false, and the full setup looks into it.
LW_INLINE bool move(lw_nest* nest, const lw_layouts* layouts, const lw_input* tensors,
                    size_t inputs, size_t count) {
  const int64_t* number = layouts->numbers;
  LW_UNROLL_BY(3)
  for (size_t t = 0; t < count; t++) {
    const lw_input* tensor = &tensors[t];
    const struct lw_layout* layout = &layouts->layout[t];
    const uintptr_t at = (uintptr_t)tensor->data;
    if (tensor->rank != layout->rank || at == 0 || (at & layout->misalignment) != 0) return false;
    if (tensor->shape == NULL && tensor->rank > 0) return false;
    if (differ(tensor->shape, number, tensor->rank)) return false;
    number += tensor->rank;
    if ((tensor->strides != NULL) != layout->has_strides) return false;
    if (layout->has_strides) {
      if (differ(tensor->strides, number, tensor->rank)) return false;
      number += tensor->rank;
    }
    for (size_t other = 0; t >= inputs && other < t; other++) {
      const uintptr_t there = (uintptr_t)tensors[other].data;
      const struct lw_layout* its = &layouts->layout[other];
      const bool meets = lw_ranges_meet(at, layout->low, layout->high, there, its->low, its->high);
      if (layout->same_as >> other & 1 ? at != there : meets) return false;
    }
    nest->data[t] = (char*)tensor->data + layout->start;
  }
  return true;
}

bool lw_move_map(lw_operator* op, lw_task* task, const lw_layouts* layouts,
                 const lw_input* tensors) {
  lw_nest* nest = &task->pass.nest;
  const size_t count = layouts->tensors;
  const bool is_binary = count == 3 && layouts->inputs == 2;
  const bool moved = count == 2 ? move(nest, layouts, tensors, 1, 2)
                     : is_binary
                         ? move(nest, layouts, tensors, 2, 3)
                         : count > 0 && move(nest, layouts, tensors, layouts->inputs, count);
  if (moved) op->job = lw_run_pass;
  return moved;
}

lw_status lw_run_map(lw_task* task, const lw_map* map, lw_device device,
                     const lw_context* context) {
  LW_REQUIRE(device == LW_CPU, device == LW_CUDA ? LW_ERROR_UNSUPPORTED : LW_ERROR_ARGUMENT,
             "one-shot calls run on LW_CPU, not on device %d", (int)device);
  lw_view views[LW_MAX_TENSORS];
  if (!describe_dense(&task->pass, map, NULL)) LW_TRY(describe(&task->pass, *map, views));
  lw_make_schedule(&task->schedule, &task->pass);
  return lw_run_job(lw_run_pass, &task->schedule, task->schedule.work, context, NULL);
}
