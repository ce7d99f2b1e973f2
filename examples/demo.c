// relu(image - mean) with three channels last: one operator, bound first to two pixels and then to
// a whole image on a thread pool.
#include <pthreadpool.h>
#include <time.h>

#include "example.h"

static const float mean[] = {0.25F, 0.5F, 0.75F};

static void setup(lw_operator* op, int64_t height, int64_t width, const float* image, float* y) {
  const int64_t shape[] = {height, width, 3};
  check(lw_setup_binary(op, (lw_input){.data = image, .rank = 3, .shape = shape},
                        (lw_input){.data = mean, .rank = 1, .shape = &shape[2]},
                        (lw_output){.data = y, .rank = 3, .shape = shape}));
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void report_throughput(lw_operator* op, size_t elements, size_t threads) {
  const lw_context context = {.pool = pthreadpool_create(threads)};
  const double start = seconds();
  double runs = 0;
  while (seconds() < start + 0.25) {
    check(lw_run(op, &context));
    runs++;
  }
  const double rate = runs * (double)elements / (seconds() - start) / 1e9;
  printf("pool of %zu: %.1f billion elements/s, %.0f GB/s\n",
         pthreadpool_get_threads_count(context.pool), rate, rate * 2 * sizeof(float));
  pthreadpool_destroy(context.pool);
}

int main(void) {
  lw_operator* op = NULL;
  check(lw_create_binary(
      &(lw_binary_config){.op = LW_SUB, .dtype = LW_F32, .activation = {.op = LW_RELU}}, &op));
  printf("ISA: %s\n", lw_isa_name());

  const float pixels[] = {1, 1, 1, 0.5F, 0.25F, 2};
  float y[COUNT(pixels)];
  setup(op, 1, 2, pixels, y);
  check(lw_run(op, NULL));
  print("pixels", pixels, COUNT(pixels));
  print("mean", mean, COUNT(mean));
  print("relu(pixels - mean)", y, COUNT(y));

  enum { SIDE = 224 };
  static float image[SIDE * SIDE * 3];
  static float result[COUNT(image)];
  for (size_t i = 0; i < COUNT(image); i++) image[i] = (float)(i % 256) / 255;
  setup(op, SIDE, SIDE, image, result);
  printf("The same on a %d x %d image:\n", SIDE, SIDE);
  report_throughput(op, COUNT(image), 1);
  report_throughput(op, COUNT(image), 0);  // a thread per core

  lw_destroy(op);
  return 0;
}
