#include "simd/wasm.h"

#define LW_TARGET lw_target_wasmsimd
#include "kernels/target.h"
