// Merges pairs of steps for which the CPU has one kernel. Results keep their bits.
#ifndef LW_ENGINE_FUSE_H
#define LW_ENGINE_FUSE_H

#include "plan/pass.h"

void lw_fuse_steps(lw_pass* pass);

#endif
