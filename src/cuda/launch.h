// The kernels, their arguments, and which of them runs a pass or a batch norm. Nothing here calls
// CUDA.
#ifndef LW_CUDA_LAUNCH_H
#define LW_CUDA_LAUNCH_H

#include "cuda/walk.h"
#include "operators/batch_norm_program.h"

// X(name, lanes, packs, sizes, is general, the kernel on that form F). A kernel takes the
// element sizes in its mask, and only a general one takes 64-bit indices.
#define LW_CUDA_KERNELS(X)                                                         \
  X(UNARY, 4, 4, 4 | 2 | 1, false, map_one_step<F, LW_STEP_UNARY>)                 \
  X(UNARY_16, 8, 2, 2, false, map_one_step<F, LW_STEP_UNARY>)                      \
  X(BINARY, 4, 4, 4, false, map_one_step<F, LW_STEP_BINARY>)                       \
  X(BINARY_16, 8, 2, 2, false, map_one_step<F, LW_STEP_BINARY>)                    \
  X(GRADIENT, 4, 4, 4, false, map_one_step<F, LW_STEP_GRADIENT>)                   \
  X(GRADIENT_16, 8, 2, 2, false, map_one_step<F, LW_STEP_GRADIENT>)                \
  X(BINARY_GRADIENT, 4, 2, 4 | 2, false, map_one_step<F, LW_STEP_BINARY_GRADIENT>) \
  X(PROGRAM, 4, 2, 4 | 2 | 1, false, interpret<F>)                                 \
  X(GENERAL_PROGRAM, 4, 2, 4 | 2 | 1, true, interpret<F>)                          \
  X(NORM, 4, 8, 4 | 2, false, batch_norm<F>)                                       \
  X(FUSED_NORM, 4, 4, 4 | 2 | 1, true, batch_norm<F>)                              \
  X(NORM_BACKWARD, 4, 4, 4 | 2, false, batch_norm_backward<F>)                     \
  X(FUSED_NORM_BACKWARD, 4, 2, 4 | 2, true, batch_norm_backward<F>)                \
  X(EMPTY_NORM, 4, 1, 4, true, empty_batch_norm<F>)

#define LW_KERNEL_ID(name, ...) LW_KERNEL_##name,
typedef enum lw_cuda_kernel { LW_CUDA_KERNELS(LW_KERNEL_ID) LW_KERNEL_END } lw_cuda_kernel;

// What cudaLaunchKernel knows each kernel by.
const void* lw_cuda_kernel_address(lw_cuda_kernel kernel);

// ---- Arguments ---------------------------------------------------------------------------------

enum {
  LW_OTHER_FORM = 64,       // added to a function: its int32 form, or its gradient from y
  LW_FIRST_CONSTANT = 128,  // a step's slots from here on are constants
  LW_STEP_OPERANDS = 5,
};

typedef struct lw_cuda_step {
  uint8_t kind, function;
  uint8_t slot[LW_STEP_OPERANDS];  // the inputs, then the outputs
  float alpha, beta;
} lw_cuda_step;

// In scratch, for the blocks that share lines.
typedef struct lw_partial_sums {
  unsigned* finished;  // blocks, per group; zero between launches
  double* sums;        // [splits][LW_MAX_SUMS][lines]
} lw_partial_sums;

typedef struct lw_step_arguments {
  lw_walk walk;
  lw_cuda_step step, activation;
  lw_operand operands[LW_STEP_OPERANDS];  // in the order of the step's slots
} lw_step_arguments;

// Slot t is operand t, and the slots after them are temporaries.
typedef struct lw_program_arguments {
  lw_walk walk;
  lw_partial_sums partial;
  uint8_t inputs, outputs;  // the operands are in this order, and then any sum
  uint8_t packs, step_count;
  bool has_sum, transposes;
  lw_cuda_step steps[LW_MAX_STEPS];
  float constants[2 * LW_CHAIN_MAX_STEPS];
  lw_operand operands[LW_MAX_TENSORS];
} lw_program_arguments;

// The stages of a batch norm, as bits. Each needs the one before it done for its whole channel.
enum { LW_MEASURE = 1, LW_SUM_GRADIENTS = 2, LW_APPLY = 4 };

typedef enum lw_norm_operand {
  LW_NORM_X,
  LW_NORM_RESIDUAL,
  LW_NORM_DY,
  LW_NORM_RESULT,
  LW_NORM_DRESIDUAL,
  LW_NORM_OPERANDS
} lw_norm_operand;

typedef struct lw_coefficients {
  float centre, gain, offset, slope, intercept;
} lw_coefficients;

// What a stage hands on, in scratch.
typedef struct lw_channel_state {
  lw_coefficients coefficients;
  double deviation;  // the sum of x - the saved mean, where that is coarse
} lw_channel_state;

typedef struct lw_norm_arguments {
  lw_walk walk;
  lw_partial_sums partial;
  lw_channel_state* states;
  lw_channels arrays;  // NULL where the caller gave none, and without scratch
  lw_activation activation;
  bool training, wants_sums;
  unsigned stages;  // of this launch
  lw_operand operands[LW_NORM_OPERANDS];
} lw_norm_arguments;

// ---- Launches ----------------------------------------------------------------------------------

enum { LW_MAX_LAUNCHES = 3, LW_MAX_SHARED_BYTES = 48 << 10 };

typedef struct lw_launch {
  lw_cuda_kernel kernel;
  unsigned cluster;  // blocks along y
  size_t shared_bytes;
  union {
    lw_walk walk;  // starts each of the others
    lw_step_arguments step;
    lw_program_arguments program;
    lw_norm_arguments norm;
  } arguments;
} lw_launch;

// They run in order, on one stream.
typedef struct lw_launches {
  size_t count;
  lw_launch list[LW_MAX_LAUNCHES];
} lw_launches;

// Appends the launch of a pass with one phase and at most one sum, unless it has no elements.
void lw_launch_pass(const lw_gpu* gpu, const lw_pass* pass, lw_launches* launches);

void lw_launch_batch_norm(const lw_gpu* gpu, const lw_batch_norm_config* config,
                          const lw_batch_norm_tensors* tensors, const lw_channels* arrays,
                          bool is_backward, lw_launches* launches);

// Scratch starts with LW_MAX_SPLIT_GROUPS counters, which must be zero before its first use.
size_t lw_scratch_bytes(const lw_launches* launches);
void lw_place_scratch(lw_launches* launches, void* scratch);

#endif
