file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c plan/*.c engine/*.c parallel/*.c operators/*.c)
add_library(lanewise ${sources} targets/select.c)
target_include_directories(lanewise PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Before 1.0, a minor version may change the ABI.
set_target_properties(lanewise PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
if(BUILD_SHARED_LIBS AND WIN32)
  target_compile_definitions(lanewise PRIVATE "LW_API=__declspec(dllexport)")
elseif(BUILD_SHARED_LIBS)
  target_compile_definitions(lanewise PRIVATE "LW_API=__attribute__((visibility(\"default\")))")
endif()
target_compile_options(lanewise PRIVATE -fno-fast-math) # whatever a parent project builds with
# Results must not depend on where a compiler chooses to fuse. -O3 only makes the code larger.
target_compile_options(lanewise PRIVATE -ffp-contract=off -fno-math-errno -Wno-unused-parameter
                                        -fno-tree-slp-vectorize $<$<CONFIG:Release>:-O2>
                                        $<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_link_libraries(lanewise PRIVATE m)
foreach(library pthreadpool cpuinfo)
  if(library IN_LIST LANEWISE_LIBRARIES)
    string(TOUPPER ${library} name)
    target_link_libraries(lanewise PRIVATE ${library})
    target_compile_definitions(lanewise PRIVATE LW_HAS_${name}=1)
  endif()
endforeach()

if(LANEWISE_CUDA)
  add_subdirectory(cuda)
endif()

set(LANEWISE_SKIP_ISAS "" CACHE STRING "ISAs to leave out of the library, such as avx;avx512")
foreach(isa IN LISTS LANEWISE_SKIP_ISAS)
  if(isa STREQUAL scalar OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/targets/${isa}.c)
    message(FATAL_ERROR "LANEWISE_SKIP_ISAS: \"${isa}\" is not a vector ISA in src/targets")
  endif()
endforeach()

# Builds targets/<isa>.c with the flags that follow its name. bazel/isa.bzl does likewise.
function(add_isa isa)
  set(built 0)
  if(NOT isa IN_LIST LANEWISE_SKIP_ISAS)
    set(built 1)
    target_sources(lanewise PRIVATE targets/${isa}.c)
    # Unoptimised, the inlined kernels are a hundred times as large and take minutes to compile.
    set_property(SOURCE targets/${isa}.c PROPERTY COMPILE_OPTIONS -fno-asynchronous-unwind-tables
                 $<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O2> ${ARGN})
  endif()
  set_property(SOURCE targets/select.c APPEND PROPERTY COMPILE_DEFINITIONS LW_BUILDS_${isa}=${built})
endfunction()

add_isa(scalar)
set(vectorize -ftree-vectorize -fno-tree-slp-vectorize -fno-trapping-math) # for the loops over channels
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # Interleaves the vectors of a group, without hoisting a clamp above its branch.
  list(APPEND vectorize -fschedule-insns -fsched-pressure -fno-sched-interblock)
  if(WIN32) # where gcc spills AVX registers to a stack that it has not aligned
    list(APPEND vectorize -Wa,-muse-unaligned-vector-move)
  endif()
  list(APPEND vectorize -fno-tree-scev-cprop -fno-thread-jumps -falign-jumps=1) # smaller, as fast
endif()
if(EMSCRIPTEN) # which calls its processor x86
  add_isa(wasmsimd -msimd128 ${vectorize})
  if(CMAKE_C_COMPILER_VERSION VERSION_LESS 15 AND NOT wasmsimd IN_LIST LANEWISE_SKIP_ISAS)
    include(${PROJECT_SOURCE_DIR}/cmake/optimize_twice.cmake)
    lanewise_optimize_twice(targets/wasmsimd.c)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND vectorize $<$<C_COMPILER_ID:GNU>:-fno-ivopts>) # more pointers than registers, otherwise
  set(avx2 -mavx2 -mfma -mf16c ${vectorize})
  set(avx512 ${avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq)
  if("avx512" IN_LIST LANEWISE_SKIP_ISAS) # which it extends
    list(APPEND LANEWISE_SKIP_ISAS avx512vbmi)
  endif()
  add_isa(sse2 ${vectorize})
  add_isa(avx -mavx -mno-avx2 ${vectorize}) # even under a parent project's -march
  add_isa(avx2 ${avx2})
  add_isa(avx512 ${avx512})
  add_isa(avx512vbmi ${avx512} -mavx512vbmi -mavx512bf16)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)")
  add_isa(neon ${vectorize})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm")
  add_isa(neon -mfpu=neon ${vectorize})
  add_isa(neonfma -mfpu=neon-vfpv4 $<$<C_COMPILER_ID:GNU>:-mfp16-format=ieee> ${vectorize})
endif()
