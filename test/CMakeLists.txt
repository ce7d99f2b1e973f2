if(LANEWISE_GOOGLETEST_SOURCE) # a cross build has no googletest package
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  add_subdirectory(${LANEWISE_GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -O0)
elseif(NOT TARGET GTest::gtest)
  find_package(GTest REQUIRED)
endif()
find_package(Threads)

if(EMSCRIPTEN)
  add_link_options(-sINITIAL_MEMORY=1GB -sEXIT_RUNTIME
                   --pre-js ${CMAKE_CURRENT_SOURCE_DIR}/support/node_environment.js)
  if(CMAKE_CXX_FLAGS MATCHES -pthread) # the main thread must stay free to start workers
    add_link_options(-sPROXY_TO_PTHREAD)
  endif()
endif()

if(NOT DEFINED LANEWISE_TEST_ISAS) # a toolchain file may name them
  set(LANEWISE_TEST_ISAS scalar)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND LANEWISE_TEST_ISAS sse2 avx avx2 avx512 avx512vbmi)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND LANEWISE_TEST_ISAS neon)
  endif()
endif()

# Adds the tests NAME.<isa>. The program exits with 77 where the processor lacks that ISA.
function(lanewise_test_each_isa name target)
  foreach(isa IN LISTS LANEWISE_TEST_ISAS)
    add_test(NAME ${name}.${isa} COMMAND ${target} ${ARGN})
    set_tests_properties(${name}.${isa} PROPERTIES
      ENVIRONMENT LANEWISE_ISA=${isa} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# The reference and the checks. They hold the loops over elements, and do not use googletest.
add_library(test_support OBJECT
  support/cases.cc support/check_batch_norm.cc support/check_chain.cc support/check_elementwise.cc
  support/checker.cc support/estimate.cc support/guarded_memory.cc support/operators.cc
  support/scene.cc support/tensor.cc support/type.cc support/workloads.cc)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC lanewise PRIVATE fp16)
target_compile_options(test_support PRIVATE -O2)
set_target_properties(test_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Suites are left unoptimised, which compiles several times as fast.
function(lanewise_suite_options target)
  target_link_libraries(${target} PUBLIC test_support GTest::gtest)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_library(test_suite OBJECT support/suite.cc)
lanewise_suite_options(test_suite)

# For any device: link these with test_suite, test_support and one implementation of device.h.
add_library(operator_suites OBJECT support/main.cc
  operators/bad_config_test.cc operators/bad_setup_test.cc operators/batch_norm_test.cc
  operators/binary_test.cc operators/chain_test.cc operators/gradient_test.cc
  operators/overlap_test.cc operators/types_test.cc operators/unary_test.cc)
lanewise_suite_options(operator_suites)

add_executable(lanewise_test support/device_cpu.cc
  cpu/large_test.cc cpu/memory_test.cc cpu/threading_test.cc)
lanewise_suite_options(lanewise_test)
target_link_libraries(lanewise_test PUBLIC operator_suites test_suite)
if(TARGET pthreadpool)
  target_link_libraries(lanewise_test PUBLIC pthreadpool)
  target_compile_definitions(lanewise_test PRIVATE LW_TEST_PTHREADPOOL)
endif()
lanewise_test_each_isa(suites lanewise_test --gtest_brief=1)

# One translation unit each, so that googletest's headers are compiled once.
set_target_properties(operator_suites lanewise_test PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(UNIX AND NOT EMSCRIPTEN)
  add_executable(startup_test support/device_cpu.cc cpu/startup_test.cc)
  lanewise_suite_options(startup_test)
  target_link_libraries(startup_test PUBLIC test_suite GTest::gtest_main)
  add_test(NAME startup COMMAND startup_test)
endif()

option(LANEWISE_BUILD_FUZZER "Build the libFuzzer target (clang only)" OFF)
if(LANEWISE_BUILD_FUZZER)
  target_compile_options(lanewise PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
  add_executable(fuzz fuzz/fuzz.cc support/device_cpu.cc)
  target_link_libraries(fuzz PRIVATE test_support)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz COMMAND fuzz -seed=1 -runs=20000 -len_control=0 -max_len=256 -print_funcs=0 -verbosity=0
                                  -malloc_limit_mb=2000000000)
endif()

add_subdirectory(accuracy)
lanewise_test_each_isa(accuracy accuracy)

if(LANEWISE_CUDA)
  add_subdirectory(cuda)
endif()

option(LANEWISE_BUILD_CLIENT_TESTS "Build the tests that need ONNX, DLPack and XNNPACK" OFF)
if(LANEWISE_BUILD_CLIENT_TESTS)
  add_subdirectory(onnx)
  add_subdirectory(package)
endif()
