#include "targets/select.h"

#include <string.h>

#if LW_HAS_CPUINFO
#include <cpuinfo.h>
#define CPU_HAS(features) (cpuinfo_initialize() && (features))
#else
#define CPU_HAS(features) false
#endif

#include "base/error.h"
#include "base/integers.h"

// X(name, whether the processor runs it), each ISA needing those before it. The build defines
// LW_BUILDS_name as 0 or 1.
#if defined(__x86_64__) || defined(_M_X64)
#define VECTOR_ISAS(X)                                                                         \
  X(sse2, true)                                                                                \
  X(avx, CPU_HAS(cpuinfo_has_x86_avx()))                                                       \
  X(avx2, CPU_HAS(cpuinfo_has_x86_avx2() && cpuinfo_has_x86_fma3() && cpuinfo_has_x86_f16c())) \
  X(avx512, CPU_HAS(cpuinfo_has_x86_avx512f() && cpuinfo_has_x86_avx512vl() &&                 \
                    cpuinfo_has_x86_avx512bw() && cpuinfo_has_x86_avx512dq()))                 \
  X(avx512vbmi, CPU_HAS(cpuinfo_has_x86_avx512vbmi() && cpuinfo_has_x86_avx512bf16()))
#elif defined(__aarch64__) || defined(_M_ARM64)
#define VECTOR_ISAS(X) X(neon, true)
#elif defined(__arm__)
#if defined(__ARM_NEON)  // the whole build needs it, as on Android
#define HAS_NEON true
#else
#define HAS_NEON CPU_HAS(cpuinfo_has_arm_neon())
#endif
#define VECTOR_ISAS(X) X(neon, HAS_NEON) X(neonfma, CPU_HAS(cpuinfo_has_arm_neon_fma()))
#elif defined(__wasm__)
#define VECTOR_ISAS(X) X(wasmsimd, true)  // an engine without it refuses the whole module
#else
#define VECTOR_ISAS(X)
#endif
#define ISAS(X) X(scalar, true) VECTOR_ISAS(X)

#define DECLARE(name, runs) extern const lw_target lw_target_##name;
ISAS(DECLARE)

typedef struct isa {
  const char* name;
  const lw_target* target;  // NULL if left out of the build
  bool runs;
} isa;

lw_status lw_select_target(const char* cap, const char* cap_source, lw_library_state* library) {
#define IF_BUILT_0(name) NULL
#define IF_BUILT_1(name) &lw_target_##name
#define IF_BUILT(built, name) IF_BUILT_##built(name)
#define EXPANDED_IF_BUILT(built, name) IF_BUILT(built, name)
#define ENTRY(name, runs) {#name, EXPANDED_IF_BUILT(LW_BUILDS_##name, name), (runs)},
#define LISTED(name, runs) " " #name
  const isa isas[] = {ISAS(ENTRY)};
  size_t last = 0;
  while (last + 1 < LW_COUNT_OF(isas) && (cap == NULL || strcmp(cap, isas[last].name) != 0)) last++;
  LW_REQUIRE(cap == NULL || strcmp(cap, isas[last].name) == 0, LW_ERROR_ARGUMENT,
             "%s is \"%.64s\", which is not one of:%s", cap_source, cap, ISAS(LISTED));
  for (size_t i = 0; i <= last && isas[i].runs; i++) {
    if (isas[i].target == NULL) continue;
    if (isas[i].target->lanes != 0) library->target = isas[i].target;
    library->isa_name = isas[i].name;
    isas[i].target->install(library->kernels);
  }
  return LW_OK;
}

size_t lw_cache_bytes(void) {
#if LW_HAS_CPUINFO
  if (cpuinfo_initialize() && cpuinfo_get_l3_caches_count() > 0) {
    return cpuinfo_get_l3_cache(0)->size;
  }
#endif
  return (size_t)32 << 20;  // too large a guess costs less than too small a one
}
