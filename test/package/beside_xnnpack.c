// lanewise and XNNPACK in one program, on one pthreadpool and one cpuinfo, give the same sums.
#include <lanewise.h>
#include <math.h>
#include <pthreadpool.h>
#include <xnnpack.h>

enum { COUNT = 1 << 16 };
static float x[COUNT + XNN_EXTRA_BYTES / sizeof(float)], theirs[COUNT], ours[COUNT];

static bool add_with_xnnpack(pthreadpool_t pool) {
  const size_t shape[] = {COUNT};
  xnn_operator_t op = NULL;
  const bool done =
      xnn_initialize(NULL) == xnn_status_success &&
      xnn_create_add_nd_f32(-INFINITY, INFINITY, 0, &op) == xnn_status_success &&
      xnn_setup_add_nd_f32(op, 1, shape, 1, shape, x, x, theirs, pool) == xnn_status_success &&
      xnn_run_operator(op, pool) == xnn_status_success;
  xnn_delete_operator(op);
  return done;
}

static bool add_with_lanewise(pthreadpool_t pool) {
  const int64_t shape[] = {COUNT};
  const lw_input input = {x, 1, shape, NULL};
  return lw_binary(&(lw_binary_config){.op = LW_ADD, .dtype = LW_F32}, input, input,
                   (lw_output){ours, 1, shape, NULL},
                   &(lw_context){.pool = pool, .threading = LW_THREADING_ALWAYS}) == LW_OK;
}

int main(void) {
  for (int i = 0; i < COUNT; i++) x[i] = (float)i;
  pthreadpool_t pool = pthreadpool_create(2);
  bool right = add_with_xnnpack(pool) && add_with_lanewise(pool);
  pthreadpool_destroy(pool);
  for (int i = 0; i < COUNT; i++) right = right && ours[i] == theirs[i] && ours[i] == 2 * x[i];
  return !right;
}
