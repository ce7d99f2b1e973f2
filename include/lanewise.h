/* lanewise: elementwise and batch-norm operators for inference and training runtimes.
 *
 *   lw_create_*   once per graph node: what to compute
 *   lw_setup_*    when shapes or pointers change: on which tensors
 *   lw_run        per execution: no allocation, no validation
 *
 * Zero-initialise every struct, then set the fields you need: a field that has no safe default is
 * refused while it is zero. Calls copy the structs they are given, never the tensors.
 *
 * An operator holds one binding, that of its last setup call; a failed setup leaves it unbound.
 * One thread uses an operator at a time. Operators are cheap and independent: keep one per node,
 * direction and concurrent request. Setup allocates only when an operator's scratch must grow. */
#ifndef LANEWISE_H
#define LANEWISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LW_VERSION_MAJOR 0
#define LW_VERSION_MINOR 1
#define LW_VERSION_PATCH 0
#define LW_VERSION (LW_VERSION_MAJOR * 10000 + LW_VERSION_MINOR * 100 + LW_VERSION_PATCH)

#ifndef LW_API
#define LW_API /* the build of a shared library defines it, to export these functions alone */
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct pthreadpool; /* pthreadpool_t points to this */

/* ---- Status ---------------------------------------------------------------------------- */

typedef enum lw_status {
  LW_OK = 0,
  LW_ERROR_ARGUMENT,    /* a null, unset, NaN or out-of-range argument */
  LW_ERROR_SHAPE,       /* shapes that do not fit together, or that overflow */
  LW_ERROR_OVERLAP,     /* an output overlaps itself, another output or part of an input */
  LW_ERROR_STATE,       /* run before setup, or a setup call for another kind of operator */
  LW_ERROR_UNSUPPORTED, /* valid, but not in this build or for this data type */
  LW_ERROR_MEMORY,
  LW_ERROR_DEVICE,
} lw_status;

LW_API const char* lw_status_name(lw_status status);

/* Why this thread's last failed call failed, with the offending values. Never NULL. */
LW_API const char* lw_last_error(void);

/* ---- Library --------------------------------------------------------------------------- */

/* The LW_VERSION of the library that is loaded. */
LW_API int lw_version(void);

typedef struct lw_options {
  const char* max_isa; /* caps the choice; NULL: the environment variable LANEWISE_ISA, if set */
  void* (*allocate)(void* user, size_t size, size_t alignment); /* both, or NULL for libc's */
  void (*release)(void* user, void* memory);
  void* user;
} lw_options;

/* Selects the microkernels for this processor, once. Thread-safe. The first operator calls it with
 * NULL if you have not; options given after that are a LW_ERROR_STATE. */
LW_API lw_status lw_initialize(const lw_options* options);

/* "scalar", "sse2", "avx", "avx2", "avx512", "neon", "wasmsimd", ... */
LW_API const char* lw_isa_name(void);

/* ---- Tensors --------------------------------------------------------------------------- */

#define LW_MAX_RANK 16

typedef enum lw_dtype { LW_F32 = 1, LW_F16, LW_BF16, LW_I32, LW_QS8, LW_QU8 } lw_dtype;

/* real value = scale * (stored value - zero_point) */
typedef struct lw_quantization {
  float scale;
  int32_t zero_point;
} lw_quantization;

/* Views of the caller's memory, in DLPack's terms: `data` points to the element at index zero,
 * strides count elements and may be negative (or zero, in inputs), and NULL strides mean dense
 * row-major. No padding is needed, and no alignment beyond the element's own. Rank 0 is a scalar.
 * A tensor with no elements is valid with any `data`. An output may be exactly an input. */
typedef struct lw_input {
  const void* data;
  size_t rank;
  const int64_t* shape;
  const int64_t* strides;
} lw_input;

typedef struct lw_output {
  void* data;
  size_t rank;
  const int64_t* shape;
  const int64_t* strides;
} lw_output;

/* NumPy's broadcasting rule. `shape` has room for the larger rank. */
LW_API lw_status lw_broadcast_shape(size_t a_rank, const int64_t* a_shape, size_t b_rank,
                                    const int64_t* b_shape, int64_t* shape);

/* ---- Operators ------------------------------------------------------------------------- */

typedef struct lw_operator lw_operator;

typedef enum lw_device { LW_CPU = 0, LW_CUDA } lw_device;

typedef enum lw_threading {
  LW_THREADING_AUTO = 0, /* use as much of the pool as pays */
  LW_THREADING_NEVER,
  LW_THREADING_ALWAYS,
} lw_threading;

/* The host's own thread pool. parallel_for calls task(argument, i) once for each i below count, in
 * any order and on any threads, and returns when all have finished. */
typedef struct lw_executor {
  void (*parallel_for)(void* user, void (*task)(void* argument, size_t i), void* argument,
                       size_t count);
  void* user;
  size_t threads;
} lw_executor;

/* Where a run happens. NULL, like all zero, means the calling thread or CUDA's default stream. */
typedef struct lw_context {
  struct pthreadpool* pool; /* this or an executor, not both */
  lw_executor executor;
  lw_threading threading;
  void* cuda_stream;
} lw_context;

/* A CPU operator has finished when this returns. A CUDA operator belongs to the device that was
 * current at create; its run only enqueues on the stream, and can be captured in a graph. */
LW_API lw_status lw_run(lw_operator* op, const lw_context* context);

/* Accepts NULL. */
LW_API void lw_destroy(lw_operator* op);

/* ---- Unary: y = f(x) ------------------------------------------------------------------- */

typedef enum lw_unary_op {
  LW_NO_ACTIVATION = 0,
  LW_IDENTITY, /* a copy, a transpose or a conversion */
  LW_RELU,
  LW_CLAMP,       /* to [alpha, beta], alpha < beta; either may be infinite */
  LW_LEAKY_RELU,  /* x > 0 ? x : alpha * x */
  LW_ELU,         /* x > 0 ? x : alpha * (exp(x) - 1) */
  LW_HARDSIGMOID, /* alpha * x + beta, clamped to [0, 1] */
  LW_HARDSWISH,
  LW_SIGMOID,
  LW_TANH,
  LW_GELU,
  LW_GELU_TANH,
  LW_SILU,
  LW_SOFTPLUS,
  LW_MISH,
  LW_ABS,
  LW_NEG,
  LW_SIGN,
  LW_SQUARE,
  LW_SQRT,
  LW_RSQRT,
  LW_RECIPROCAL,
  LW_EXP,
  LW_LOG,
  LW_ERF,
  LW_SIN,
  LW_COS,
  LW_FLOOR,
  LW_CEIL,
  LW_ROUND, /* ties to even */
} lw_unary_op;

/* A unary function fused onto another operator's result. Here and in lw_unary_config, alpha and
 * beta have no defaults: a zero alpha is refused by LW_LEAKY_RELU, LW_ELU and LW_HARDSIGMOID, and
 * a nonzero parameter by a function that has no use for it. */
typedef struct lw_activation {
  lw_unary_op op;
  float alpha, beta;
} lw_activation;

typedef struct lw_unary_config {
  lw_unary_op op;
  float alpha, beta;
  lw_dtype dtype;
  lw_dtype y_dtype; /* zero: the same as dtype */
  lw_quantization x_quantization, y_quantization;
  lw_device device;
} lw_unary_config;

LW_API lw_status lw_create_unary(const lw_unary_config* config, lw_operator** op);
LW_API lw_status lw_setup_unary(lw_operator* op, lw_input x, lw_output y);

/* dx = dy * f'(x). Give x, y or both (the other all zero). y alone serves relu, sigmoid, tanh,
 * sqrt, rsqrt, reciprocal and exp. Like every gradient here, dx is overwritten, not added to. */
LW_API lw_status lw_setup_unary_backward(lw_operator* op, lw_input x, lw_input y, lw_input dy,
                                         lw_output dx);

/* Create, set up and run on the CPU in one call that allocates nothing. */
LW_API lw_status lw_unary(const lw_unary_config* config, lw_input x, lw_output y,
                          const lw_context* context);

/* ---- Binary: y = activation(a op b), broadcasting -------------------------------------- */

typedef enum lw_binary_op {
  LW_ADD = 1,
  LW_SUB,
  LW_MUL,
  LW_DIV,
  LW_MIN,
  LW_MAX,
  LW_SQUARED_DIFFERENCE,
  LW_PRELU, /* a > 0 ? a : a * b */
  LW_COPYSIGN,
  LW_POW,
} lw_binary_op;

typedef struct lw_binary_config {
  lw_binary_op op;
  lw_dtype dtype;
  lw_activation activation;
  lw_quantization a_quantization, b_quantization, y_quantization;
  lw_device device;
} lw_binary_config;

LW_API lw_status lw_create_binary(const lw_binary_config* config, lw_operator** op);

/* y has exactly the broadcast shape of a and b. */
LW_API lw_status lw_setup_binary(lw_operator* op, lw_input a, lw_input b, lw_output y);

/* da and db have the shapes of a and b: each is summed over the dimensions that its operand was
 * broadcast along. One with NULL data is not computed. Without an activation, add and sub need
 * only the shapes of a and b. */
LW_API lw_status lw_setup_binary_backward(lw_operator* op, lw_input a, lw_input b, lw_input dy,
                                          lw_output da, lw_output db);

/* Create, set up and run on the CPU in one call that allocates nothing. */
LW_API lw_status lw_binary(const lw_binary_config* config, lw_input a, lw_input b, lw_output y,
                           const lw_context* context);

/* ---- Batch norm: y = activation((x - mean) / sqrt(var + epsilon) * scale + bias + residual) */

typedef struct lw_batch_norm_config {
  lw_dtype dtype;               /* of the tensors; per-channel arrays are always float */
  int64_t channels;             /* the length of those arrays, checked against x */
  int32_t channel_axis;         /* in x's shape, whatever its strides: 1 for NCHW, -1 for NHWC */
  float epsilon;                /* positive; frameworks use 1e-5 */
  bool training;                /* normalise with the batch's statistics */
  bool biased_running_variance; /* ONNX's rule; false is PyTorch's and cuDNN's */
  lw_activation activation;
  lw_device device;
  /* Inference on LW_QS8 and LW_QU8. The residual's is needed only with a residual. */
  lw_quantization x_quantization, y_quantization, residual_quantization;
} lw_batch_norm_config;

/* Per-channel arrays are dense, live on the operator's device and are read at every run. */
typedef struct lw_batch_norm_args {
  lw_input x;
  lw_output y;
  const float* scale;        /* NULL: ones */
  const float* bias;         /* NULL: zeros */
  const float* running_mean; /* required for inference */
  const float* running_var;
  /* Training takes all five running fields or none. new = (1 - w) * old + w * batch; the new
   * arrays may be the old ones. */
  float* new_running_mean;
  float* new_running_var;
  float batch_weight; /* w, in (0, 1]: PyTorch's momentum, or 1 - ONNX's */
  float* saved_mean;  /* training writes both for the backward pass, unless NULL */
  float* saved_invstd;
  lw_input residual; /* all zero: none */
} lw_batch_norm_args;

typedef struct lw_batch_norm_backward_args {
  lw_input x, dy;
  lw_output dx; /* each gradient is skipped where NULL */
  float* dscale;
  float* dbias;
  const float* scale;        /* as in the forward pass */
  const float* bias;         /* needed only with an activation, like the residual */
  const float* running_mean; /* inference */
  const float* running_var;
  const float* saved_mean; /* training */
  const float* saved_invstd;
  lw_input residual;
  lw_output dresidual;
} lw_batch_norm_backward_args;

LW_API lw_status lw_create_batch_norm(const lw_batch_norm_config* config, lw_operator** op);
LW_API lw_status lw_setup_batch_norm(lw_operator* op, const lw_batch_norm_args* args);
LW_API lw_status lw_setup_batch_norm_backward(lw_operator* op,
                                              const lw_batch_norm_backward_args* args);

/* ---- Chains: an expression of unary and binary steps, in one pass over memory ------------ */

#define LW_CHAIN_MAX_INPUTS 8
#define LW_CHAIN_MAX_OUTPUTS 4
#define LW_CHAIN_MAX_STEPS 64

typedef enum lw_source { LW_FROM_INPUT = 1, LW_FROM_STEP, LW_FROM_CONSTANT } lw_source;

/* An operand of a step: input `index`, the result of the earlier step `index`, or `constant`. */
typedef struct lw_value {
  lw_source source;
  uint32_t index;
  float constant;
} lw_value;

/* Either unary(a), with alpha and beta as in lw_activation, or binary(a, b). */
typedef struct lw_chain_step {
  lw_unary_op unary;
  lw_binary_op binary;
  lw_value a, b;
  float alpha, beta;
} lw_chain_step;

typedef struct lw_chain_input {
  lw_dtype dtype; /* any but LW_I32, here and in outputs: steps compute in f32 */
  lw_quantization quantization;
} lw_chain_input;

typedef struct lw_chain_output {
  uint32_t step; /* whose result it stores */
  lw_dtype dtype;
  lw_quantization quantization;
} lw_chain_output;

typedef struct lw_chain_config {
  size_t input_count;
  const lw_chain_input* inputs;
  size_t step_count;
  const lw_chain_step* steps;
  size_t output_count;
  const lw_chain_output* outputs;
  lw_device device;
} lw_chain_config;

LW_API lw_status lw_create_chain(const lw_chain_config* config, lw_operator** op);

/* One view per input and output of the config. Every output has the broadcast shape of all the
 * inputs, and may be exactly an input: steps see the inputs as they were before the run. */
LW_API lw_status lw_setup_chain(lw_operator* op, const lw_input* inputs, const lw_output* outputs);

#ifdef __cplusplus
}
#endif

#endif
