#include "operators/batch_norm_program.h"

#include "library.h"
#include "operators/functions.h"

enum { ABSENT = UINT8_MAX };

typedef struct writer {
  lw_program* program;
  lw_dtype dtype;
  bool on_cpu;
  const lw_view* order[LW_MAX_TENSORS];
  lw_view per_channel[LW_MAX_TENSORS];
  int64_t channel_shape[LW_MAX_RANK];  // [channels, 1, 1, ...], which broadcasts along the axis
  size_t channel_rank;
  lw_slot_id x, residual, centre, gain, offset, sums[LW_MAX_SUMS];
} writer;

static lw_slot_id add_tensor(writer* w, lw_role role, const lw_view* view,
                             lw_quantization quantization) {
  if (view->data == NULL) return ABSENT;
  w->order[w->program->tensors] = view;
  return lw_add_tensor(w->program, role, (lw_format){w->dtype, quantization});
}

static lw_slot_id add_array(writer* w, lw_role role, const float* array) {
  const size_t t = w->program->tensors;
  w->per_channel[t] = (lw_view){.data = (char*)array,
                                .rank = w->channel_rank,
                                .shape = w->channel_shape,
                                .element_size = sizeof(float)};
  w->order[t] = &w->per_channel[t];
  return lw_add_tensor(w->program, role, (lw_format){.dtype = LW_F32});
}

static void start(writer* w, lw_pass* pass, const lw_batch_norm_config* config,
                  const lw_batch_norm_tensors* tensors, const lw_channels* arrays) {
  w->program = &pass->program;
  w->dtype = config->dtype;
  w->on_cpu = config->device == LW_CPU;
  w->channel_rank = tensors->x->rank - tensors->channel_axis;
  for (size_t i = 0; i < w->channel_rank; i++) w->channel_shape[i] = i == 0 ? config->channels : 1;
  w->x = add_tensor(w, LW_INPUT, tensors->x, config->x_quantization);
  w->residual = add_tensor(w, LW_INPUT, tensors->residual, config->residual_quantization);
  w->centre = add_array(w, LW_COEFFICIENT, arrays->centre);
  w->gain = add_array(w, LW_COEFFICIENT, arrays->gain);
}

// The engine hands these sums back, and stores nothing at their addresses.
static void add_sums(writer* w, const lw_channels* arrays) {
  for (size_t k = 0; k < LW_MAX_SUMS; k++) w->sums[k] = add_array(w, LW_SUM, arrays->centre);
}

static void add_moments(writer* w) {
  lw_add_step(w->program, LW_STEP_MOMENTS, 0,
              (lw_slot_id[]){w->centre, w->x, w->sums[0], w->sums[1]});
  lw_start_phase(w->program);
}

// result = activation(normalised x + residual)
static void add_forward(writer* w, lw_activation activation, lw_slot_id result) {
  const lw_slot_id inputs[] = {w->centre, w->gain, w->offset, w->x, w->residual};
  if (w->residual == ABSENT || (w->on_cpu && lw_has_kernel(LW_STEP_NORMALIZE_RESIDUAL))) {
    lw_add_activated_step(w->program,
                          w->residual == ABSENT ? LW_STEP_NORMALIZE : LW_STEP_NORMALIZE_RESIDUAL, 0,
                          inputs, activation, result);
    return;
  }
  const lw_slot_id normalized = lw_add_temporary(w->program);
  lw_add_activated_step(w->program, LW_STEP_NORMALIZE, 0, inputs, (lw_activation){0}, normalized);
  lw_add_activated_step(w->program, LW_STEP_BINARY, LW_ADD, (lw_slot_id[]){normalized, w->residual},
                        activation, result);
}

lw_slot_id lw_write_batch_norm(lw_pass* pass, const lw_batch_norm_config* config,
                               const lw_batch_norm_tensors* tensors, const lw_channels* arrays) {
  writer w;
  start(&w, pass, config, tensors, arrays);
  w.offset = add_array(&w, LW_COEFFICIENT, arrays->offset);
  const lw_slot_id y = add_tensor(&w, LW_OUTPUT, tensors->result, config->y_quantization);
  if (config->training) {
    add_sums(&w, arrays);
    add_moments(&w);
  }
  add_forward(&w, config->activation, y);
  lw_complete_pass(pass, w.order, config->training ? w.x : y);
  return w.centre;
}

// The gradient before the activation: dy itself, or else stored in `result`, or a temporary.
static lw_slot_id add_upstream(writer* w, lw_activation activation, lw_slot_id dy,
                               lw_slot_id result) {
  if (!lw_activates(activation)) return dy;
  const lw_slot_id before = lw_add_temporary(w->program);
  if (result == ABSENT) result = lw_add_temporary(w->program);
  add_forward(w, (lw_activation){0}, before);
  lw_add_unary_step(w->program, LW_STEP_GRADIENT, activation, (lw_slot_id[]){before, dy, result});
  return result;
}

lw_slot_id lw_write_batch_norm_backward(lw_pass* pass, const lw_batch_norm_config* config,
                                        const lw_batch_norm_tensors* tensors,
                                        const lw_channels* arrays) {
  const lw_activation activation = config->activation;
  const lw_quantization none = {0};
  writer w;
  start(&w, pass, config, tensors, arrays);
  lw_program* program = w.program;
  const lw_slot_id dy = add_tensor(&w, LW_INPUT, tensors->dy, none);
  const lw_slot_id dx = add_tensor(&w, LW_OUTPUT, tensors->result, none);
  const lw_slot_id dresidual = add_tensor(&w, LW_OUTPUT, tensors->dresidual, none);
  if (lw_activates(activation)) w.offset = add_array(&w, LW_COEFFICIENT, arrays->offset);
  const bool sums = config->training || tensors->wants_sums;
  const bool has_second_pass = config->training && dx != ABSENT;
  const lw_slot_id slope = has_second_pass ? add_array(&w, LW_COEFFICIENT, arrays->slope) : ABSENT;
  const lw_slot_id intercept =
      has_second_pass ? add_array(&w, LW_COEFFICIENT, arrays->intercept) : ABSENT;
  if (sums) add_sums(&w, arrays);
  if (config->training) add_moments(&w);

  if (has_second_pass && activation.op == LW_RELU && w.residual == ABSENT && w.on_cpu &&
      lw_has_kernel(LW_STEP_RELU_GRADIENT_SUMS)) {
    lw_add_step(program, LW_STEP_RELU_GRADIENT_SUMS, 0,
                (lw_slot_id[]){w.centre, w.gain, w.offset, w.x, dy, w.sums[0], w.sums[1]});
    lw_start_phase(program);
    lw_add_step(program, LW_STEP_RELU_TRAINING_GRADIENT, 0,
                (lw_slot_id[]){w.centre, w.gain, w.offset, slope, intercept, w.x, dy, dx});
    lw_complete_pass(pass, w.order, w.x);
    return w.centre;
  }

  // An output can carry the activation's gradient to the second pass, if that neither rounds it
  // nor overwrites x.
  lw_slot_id carrier = dresidual != ABSENT || !has_second_pass ? dresidual : dx;
  if (has_second_pass && (w.dtype != LW_F32 || w.order[carrier]->data == tensors->x->data)) {
    carrier = ABSENT;
  }
  lw_slot_id upstream = add_upstream(&w, activation, dy, carrier);
  if (sums && dx != ABSENT && !config->training) {
    lw_add_step(program, LW_STEP_INFERENCE_GRADIENT, 0,
                (lw_slot_id[]){w.centre, w.gain, w.x, upstream, dx, w.sums[0], w.sums[1]});
  } else if (sums) {
    lw_add_step(program, LW_STEP_GRADIENT_SUMS, 0,
                (lw_slot_id[]){w.centre, w.x, upstream, w.sums[0], w.sums[1]});
  } else if (dx != ABSENT) {
    lw_add_step(program, LW_STEP_BINARY, LW_MUL, (lw_slot_id[]){w.gain, upstream, dx});
  }
  if (has_second_pass) {
    lw_start_phase(program);
    if (carrier == ABSENT) upstream = add_upstream(&w, activation, dy, ABSENT);
    lw_add_step(program, LW_STEP_TRAINING_GRADIENT, 0,
                (lw_slot_id[]){w.centre, w.gain, slope, intercept, w.x, upstream, dx});
  }
  if (dresidual != ABSENT && upstream != dresidual) {
    lw_add_step(program, LW_STEP_UNARY, LW_IDENTITY, (lw_slot_id[]){upstream, dresidual});
  }
  lw_share_buffers(program);
  lw_complete_pass(pass, w.order, w.x);
  return w.centre;
}
