// What a binary operator's two directions share.
#ifndef LW_OPERATORS_BINARY_H
#define LW_OPERATORS_BINARY_H

#include "operators/map.h"

// A backward pass takes up to three: a sum for each gradient, and a copy.
enum { LW_BINARY_TASKS = 3 };

typedef struct lw_binary_operator {
  lw_operator base;
  lw_binary_config config;
  lw_layouts layouts;
  size_t task_count;
  lw_task tasks[LW_BINARY_TASKS];
} lw_binary_operator;

#endif
