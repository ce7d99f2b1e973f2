// What to compute for each element of a nest: a list of steps over numbered slots. Every operator
// is such a program, on every back end.
#ifndef LW_PLAN_PROGRAM_H
#define LW_PLAN_PROGRAM_H

#include "plan/format.h"
#include "plan/nest.h"

enum { LW_UNARY_END = LW_ROUND + 1, LW_BINARY_END = LW_POW + 1 };

// A step's kind plus its function is the row of its kernels in a target's table.
typedef enum lw_step_kind {
  LW_STEP_UNARY = 0,                                          // x -> y
  LW_STEP_GRADIENT = LW_STEP_UNARY + LW_UNARY_END,            // x, dy -> dx
  LW_STEP_GRADIENT_FROM_Y = LW_STEP_GRADIENT + LW_UNARY_END,  // y, dy -> dx
  LW_STEP_BINARY = LW_STEP_GRADIENT_FROM_Y + LW_UNARY_END,    // a, b -> y
  LW_STEP_BINARY_GRADIENT = LW_STEP_BINARY + LW_BINARY_END,   // a, b, dy -> da, db
  // From here to LW_STEP_BILINEAR, steps are the CPU's alone.
  LW_STEP_OF_SUM = LW_STEP_BINARY_GRADIENT + LW_BINARY_END,  // a, b -> f(a + b)
  LW_STEP_GATED = LW_STEP_OF_SUM + LW_UNARY_END,             // a, b -> f(a) * b
  LW_STEP_WIDEN = LW_STEP_GATED + LW_UNARY_END,              // stored value -> f32
  LW_STEP_NARROW,                                            // f32 -> stored value
  LW_STEP_LOOKUP,                                            // byte -> table[byte]
  LW_STEP_WEIGHTED_SUM,   // a, b -> p0 a + p1 b, with each product rounded
  LW_STEP_GELU_RESIDUAL,  // a, b, c -> gelu(a + b) + c
  LW_STEP_BILINEAR,       // stored bytes a, b -> (p0 a + p1) b + p2 a + p3
  // The rest take per-channel coefficients first, and give sums last. See math/batch_norm.h.
  LW_STEP_SUM,                 // x -> sum
  LW_STEP_MOMENTS,             // centre, x -> two sums
  LW_STEP_NORMALIZE,           // centre, gain, offset, x -> y
  LW_STEP_GRADIENT_SUMS,       // centre, x, dy -> two sums
  LW_STEP_INFERENCE_GRADIENT,  // centre, gain, x, dy -> dx, two sums
  LW_STEP_TRAINING_GRADIENT,   // centre, gain, slope, intercept, x, dy -> dx
  // The CPU's shortcuts for a residual, and for a fused relu in training:
  LW_STEP_NORMALIZE_RESIDUAL,      // centre, gain, offset, x, residual -> y
  LW_STEP_RELU_GRADIENT_SUMS,      // centre, gain, offset, x, dy -> two sums
  LW_STEP_RELU_TRAINING_GRADIENT,  // centre, gain, offset, slope, intercept, x, dy -> dx
  // And for a product or a quotient by a broadcast operand:
  LW_STEP_FACTOR_GRADIENT,   // b, a, dy -> da, the sum for db
  LW_STEP_DIVISOR_GRADIENT,  // the same
  LW_STEP_END
} lw_step_kind;

enum {
  LW_STEP_SLOTS = 8,
  LW_STEP_PARAMETERS = 4,
  LW_MAX_PHASES = 3,
  LW_MAX_SUMS = 2,
  LW_MAX_STEPS = LW_CHAIN_MAX_STEPS + LW_CHAIN_MAX_OUTPUTS,
  LW_MAX_SLOTS = LW_MAX_TENSORS + 3 * LW_CHAIN_MAX_STEPS,
};

// Where a slot's values are, for one tile: rows of adjacent elements, `pitch` bytes apart.
typedef struct lw_rows {
  char* data;
  ptrdiff_t pitch;
} lw_rows;

typedef struct lw_step lw_step;
typedef void (*lw_kernel)(const lw_step* step, const lw_rows* slots, size_t rows, size_t columns);

struct lw_step {
  uint8_t kind, function;
  uint8_t inputs, outputs;
  uint8_t slot[LW_STEP_SLOTS];  // the inputs, then the outputs
  bool clamps;                  // its result, to [low, high]
  float low, high;
  float parameters[LW_STEP_PARAMETERS];  // alpha and beta, for a unary function
  const uint8_t* table;
  // Set when the program is scheduled for the CPU:
  bool streams;       // its stores bypass the caches
  uint8_t lookahead;  // unless zero, the slot that points to an lw_lookahead
  uint16_t lookahead_rate;
  uint8_t period;  // unless zero, its per-column coefficients and sums repeat every so many columns
  lw_kernel kernel;
};

typedef enum lw_role {
  LW_INPUT,
  LW_COEFFICIENT,  // an input with one value per channel, which kernels see as f32
  LW_OUTPUT,
  LW_SUM,  // an output that is summed along the dimensions where its stride is zero
  LW_TEMPORARY,
  LW_CONSTANT,
} lw_role;

typedef struct lw_slot {
  uint8_t role;
  uint8_t buffer;    // of a temporary: temporaries that are never live together share one
  bool is_constant;  // or computed from constants alone
  // Set when the program is scheduled for the CPU:
  bool one_column;  // the same value all along a row
  bool one_row;     // the same values in every row
  float constant;
} lw_slot;

// Steps that run together over a tile. Bit t of a mask stands for tensor t.
typedef struct lw_phase {
  uint8_t first_step, end_step;
  uint16_t reads, writes, sums;
} lw_phase;

// The first `tensors` slots are the tensors of the nest, in its order.
typedef struct lw_program {
  lw_step* steps;
  lw_slot* slots;
  size_t step_count, slot_count, tensors, buffers, phase_count;
  size_t cost;  // about how many vector instructions all steps take per vector
  // Steps see f32 values, unless this is set: then they see tensors as stored, and their kernels
  // are those of this type.
  lw_dtype stored_type;
  uint16_t deferred;  // outputs to store only after the last step, as later steps read that memory
  lw_phase phases[LW_MAX_PHASES];
  lw_format formats[LW_MAX_TENSORS];
} lw_program;

typedef uint8_t lw_slot_id;

// Returns the index of the new phase, which takes the steps from here on.
static inline size_t lw_start_phase(lw_program* program) {
  const uint8_t next = (uint8_t)program->step_count;
  const lw_phase phase = {next, next, 0, 0, 0};
  program->phases[program->phase_count] = phase;
  return program->phase_count++;
}

// Starts an empty program, with one phase, in arrays that the caller keeps and has sized for it.
static inline void lw_start_program(lw_program* program, lw_step* steps, lw_slot* slots) {
  program->steps = steps;
  program->slots = slots;
  program->step_count = program->slot_count = program->tensors = program->buffers = 0;
  program->phase_count = program->cost = 0;
  program->stored_type = (lw_dtype)0;
  program->deferred = 0;
  lw_start_phase(program);
}

// Tensors come before all other slots.
static inline lw_slot_id lw_add_tensor(lw_program* program, lw_role role, lw_format format) {
  const size_t t = program->tensors;
  const lw_slot slot = {(uint8_t)role, 0, false, false, false, 0};
  program->tensors = program->slot_count = t + 1;
  program->formats[t] = format;
  program->slots[t] = slot;
  return (lw_slot_id)t;
}

lw_slot_id lw_add_temporary(lw_program* program);
lw_slot_id lw_add_constant(lw_program* program, float value);

// `slots` lists the inputs, then the outputs.
lw_step* lw_add_step(lw_program* program, lw_step_kind kind, int function, const lw_slot_id* slots);

// For LW_STEP_UNARY and its two gradients.
lw_step* lw_add_unary_step(lw_program* program, lw_step_kind kind, lw_activation function,
                           const lw_slot_id* slots);

static inline bool lw_is_clamp(lw_activation f) { return f.op == LW_RELU || f.op == LW_CLAMP; }

// Fuses such a function onto a step.
void lw_clamp_result(lw_step* step, lw_activation clamp);

// Adds a step, given without its output, then stores activation(its result) in `result`.
void lw_add_activated_step(lw_program* program, lw_step_kind kind, int function,
                           const lw_slot_id* inputs, lw_activation activation, lw_slot_id result);

// About how many vector instructions a step takes per vector.
size_t lw_step_cost(const lw_step* step);

// Lets temporaries share buffers. Until then each has its own.
void lw_share_buffers(lw_program* program);

// Whether any step after `step` reads the slot.
bool lw_is_read_after(const lw_program* program, size_t step, lw_slot_id slot);

#endif
