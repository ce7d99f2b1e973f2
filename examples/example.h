// Error handling and printing for the examples.
#ifndef LW_EXAMPLES_EXAMPLE_H
#define LW_EXAMPLES_EXAMPLE_H

#include <lanewise.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline void check(lw_status status) {
  if (status == LW_OK) return;
  fprintf(stderr, "%s: %s\n", lw_status_name(status), lw_last_error());
  exit(EXIT_FAILURE);
}

static inline void print(const char* name, const float* values, size_t count) {
  printf("%s =", name);
  for (size_t i = 0; i < count; i++) printf(" %.4g", values[i]);
  printf("\n");
}

#endif
