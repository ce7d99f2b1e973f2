if(EMSCRIPTEN)
  add_subdirectory(wasm)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)

add_library(bench_cases STATIC common/arena.cc common/case.cc common/steps.cc)
target_include_directories(bench_cases PUBLIC . ../include)
target_link_libraries(bench_cases PRIVATE fp16)

add_library(bench_lanewise_job STATIC common/lanewise_job.cc)
target_include_directories(bench_lanewise_job PRIVATE ../src) # the list of function names
target_link_libraries(bench_lanewise_job PUBLIC bench_cases lanewise::lanewise)

if(CMAKE_CROSSCOMPILING) # an emulator's timings mean nothing
  add_subdirectory(arm)
  return()
endif()

if(LANEWISE_CUDA)
  add_subdirectory(cuda)
endif()

find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)

function(add_family name kind)
  add_executable(bench_${name} operators/family.cc)
  target_compile_definitions(bench_${name} PRIVATE FAMILY=${kind}
                                                   CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
  target_link_libraries(bench_${name} PRIVATE bench_lanewise_job benchmark::benchmark)
endfunction()
add_family(unary kUnary)
add_family(binary kBinary)
add_family(batch_norm kBatchNorm)
add_family(chain kChain)

add_executable(bench_initialize operators/initialize.cc)
target_link_libraries(bench_initialize PRIVATE bench_lanewise_job benchmark::benchmark)

add_executable(bench_threading threading/threading.cc)
target_link_libraries(bench_threading PRIVATE bench_lanewise_job pthreadpool Threads::Threads)

add_subdirectory(peers)
