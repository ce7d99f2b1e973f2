// Unary operators, forward and backward.
#include "operators/functions.h"
#include "operators/map.h"
#include "plan/overlap.h"

// A checked config.
typedef struct unary {
  lw_activation function;
  lw_format x, y;
  lw_device device;
  bool has_table;
  _Alignas(64) uint8_t table[256];  // from stored byte to stored byte
} unary;

typedef struct unary_operator {
  lw_operator base;
  lw_layouts layouts;
  lw_task task;
  unary unary;
} unary_operator;

static const char* const names[] = {"x", "y"};

static lw_status read_config(const lw_unary_config* config, unary* u) {
  u->function = (lw_activation){config->op, config->alpha, config->beta};
  u->x = (lw_format){config->dtype, config->x_quantization};
  u->y =
      (lw_format){config->y_dtype != 0 ? config->y_dtype : config->dtype, config->y_quantization};
  u->device = config->device;
  u->has_table = false;
  LW_TRY(lw_check_format(u->x, "x"));
  LW_TRY(lw_check_format(u->y, "y"));
  LW_TRY(lw_check_unary(u->function, u->x.dtype, "op"));
  LW_REQUIRE((u->x.dtype == LW_I32) == (u->y.dtype == LW_I32), LW_ERROR_UNSUPPORTED,
             "there is no conversion from %s to %s", lw_dtype_name(u->x.dtype),
             lw_dtype_name(u->y.dtype));
  return LW_OK;
}

static void write_forward(lw_task* task, const unary* u) {
  lw_program* program = lw_start_task(task);
  lw_slot_id slots[2];
  slots[0] = lw_add_tensor(program, LW_INPUT, u->x);
  slots[1] = lw_add_tensor(program, LW_OUTPUT, u->y);
  // A plain conversion to or from f32 needs no trip through L1.
  const bool converts = u->function.op == LW_IDENTITY && u->device == LW_CPU &&
                        (u->x.dtype == LW_F32) != (u->y.dtype == LW_F32);
  if (u->has_table) {
    program->stored_type = u->x.dtype;
    lw_add_step(program, LW_STEP_LOOKUP, 0, slots)->table = u->table;
  } else if (converts && u->y.dtype == LW_F32) {
    program->stored_type = u->x.dtype;
    lw_widening_parameters(u->x, lw_add_step(program, LW_STEP_WIDEN, 0, slots)->parameters);
  } else if (converts) {
    program->stored_type = u->y.dtype;
    lw_narrowing_parameters(u->y, lw_add_step(program, LW_STEP_NARROW, 0, slots)->parameters);
  } else {
    if (u->x.dtype == LW_I32) program->stored_type = LW_I32;
    lw_add_unary_step(program, LW_STEP_UNARY, u->function, slots);
  }
}

// From bytes to bytes, any function is a table: its own results for all 256 inputs.
static lw_status tabulate(lw_task* task, unary* u) {
  if (u->device != LW_CPU || !lw_is_quantized(u->x.dtype) || !lw_is_quantized(u->y.dtype)) {
    return LW_OK;
  }
  for (size_t i = 0; i < sizeof u->table; i++) u->table[i] = (uint8_t)i;
  const lw_input table = {.data = u->table, .rank = 1, .shape = &(int64_t){sizeof u->table}};
  write_forward(task, u);
  u->has_table = true;
  return lw_run_map(task, &(lw_map){(lw_input[]){table, table}, names, 1}, LW_CPU, NULL);
}

lw_status lw_create_unary(const lw_unary_config* config, lw_operator** op) {
  LW_TRY(lw_start_create(config, op));
  unary u;
  LW_TRY(read_config(config, &u));
  LW_TRY(lw_new_operator(LW_UNARY, config->device, sizeof(unary_operator), op));
  unary_operator* self = (unary_operator*)*op;
  self->layouts.tensors = 0;
  self->unary = u;
  return tabulate(&self->task, &self->unary);
}

lw_status lw_setup_unary(lw_operator* op, lw_input x, lw_output y) {
  LW_TRY(lw_start_setup(op, LW_UNARY));
  unary_operator* self = (unary_operator*)op;
  const lw_input tensors[] = {x, lw_as_input(y)};
  if (lw_move_map(op, &self->task, &self->layouts, tensors)) return LW_OK;
  write_forward(&self->task, &self->unary);
  return lw_setup_map(op, &self->task, &self->layouts, (lw_map){tensors, names, 1});
}

lw_status lw_unary(const lw_unary_config* config, lw_input x, lw_output y,
                   const lw_context* context) {
  LW_REQUIRE_POINTER(config);
  unary u;
  lw_task task;
  LW_TRY(read_config(config, &u));
  LW_TRY(lw_initialize(NULL));
  LW_TRY(tabulate(&task, &u));
  write_forward(&task, &u);
  return lw_run_map(&task, &(lw_map){(lw_input[]){x, lw_as_input(y)}, names, 1}, u.device, context);
}

lw_status lw_setup_unary_backward(lw_operator* op, lw_input x, lw_input y, lw_input dy,
                                  lw_output dx) {
  LW_TRY(lw_start_setup(op, LW_UNARY));
  unary_operator* self = (unary_operator*)op;
  const unary* u = &self->unary;
  self->layouts.tensors = 0;
  LW_TRY(lw_check_differentiable(u->x.dtype));
  LW_REQUIRE(u->y.dtype == u->x.dtype, LW_ERROR_UNSUPPORTED,
             "a conversion from %s to %s has no gradient", lw_dtype_name(u->x.dtype),
             lw_dtype_name(u->y.dtype));
  // y is the cheaper source, but in 16 bits it has been rounded too far.
  const bool from_y = lw_is_given(y) && lw_has_gradient_from_y(u->function.op) &&
                      (u->x.dtype == LW_F32 || !lw_is_given(x));
  LW_REQUIRE(from_y || lw_is_given(x), LW_ERROR_ARGUMENT, "the gradient of %s needs x%s",
             lw_unary_name(u->function.op),
             lw_has_gradient_from_y(u->function.op) ? " or y" : "; y alone does not give it");

  enum { X, Y, DY, DX, VIEWS };
  lw_view views[VIEWS];
  LW_TRY(lw_view_tensor(&views[DX], "dx", lw_as_input(dx), lw_element_size(u->x.dtype)));
  LW_TRY(lw_view_like(&views[DY], "dy", dy, &views[DX]));
  LW_TRY(lw_view_like_if(lw_is_given(x), &views[X], "x", x, &views[DX]));
  LW_TRY(lw_view_like_if(lw_is_given(y), &views[Y], "y", y, &views[DX]));
  LW_TRY(lw_check_overlaps(views, DX, VIEWS));

  lw_program* program = lw_start_task(&self->task);
  lw_slot_id slots[3];
  for (size_t i = 0; i < 3; i++)
    slots[i] = lw_add_tensor(program, i < 2 ? LW_INPUT : LW_OUTPUT, u->x);
  lw_add_unary_step(program, from_y ? LW_STEP_GRADIENT_FROM_Y : LW_STEP_GRADIENT, u->function,
                    slots);
  lw_complete_pass(&self->task.pass,
                   (const lw_view*[]){&views[from_y ? Y : X], &views[DY], &views[DX]}, 2);
  if (op->cuda != NULL) return lw_bind_on_gpu(op, views, VIEWS, &self->task, 1);
  return lw_bind_pass(op, &self->task);
}
