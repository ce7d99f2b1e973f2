// A C program that links lanewise. It fails unless the results are right.
#include <lanewise.h>
#include <stdio.h>

int main(void) {
  // min([NaN, 1], [4]) = [NaN, 1], in bits, since the parent project may build with -ffast-math.
  const uint32_t a[] = {0x7fc00000, 0x3f800000};
  const float b = 4;
  uint32_t y[2] = {0};
  const int64_t shape[] = {2};
  const lw_binary_config config = {.op = LW_MIN, .dtype = LW_F32};
  const lw_status status = lw_binary(&config, (lw_input){a, 1, shape, NULL}, (lw_input){.data = &b},
                                     (lw_output){y, 1, shape, NULL}, NULL);
  printf("lanewise %d on %s: %s\n", lw_version(), lw_isa_name(), lw_status_name(status));
  const bool is_nan = (y[0] & 0x7fffffff) > 0x7f800000;
  return !(status == LW_OK && is_nan && y[1] == a[1] && lw_version() == LW_VERSION);
}
