set(internals ${PROJECT_SOURCE_DIR}/src)

# Beyond the operator suites: shapes that reach each kind of launch, on a GPU and under the shim.
add_library(cuda_suites OBJECT launches_test.cc ../cpu/large_test.cc)
lanewise_suite_options(cuda_suites)
target_include_directories(cuda_suites SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
set(suites cuda_suites operator_suites test_suite)

add_executable(cuda_gpu_test gpu_test.cc)
lanewise_suite_options(cuda_gpu_test)
target_link_libraries(cuda_gpu_test PUBLIC ${suites} CUDA::cudart_static)
add_test(NAME cuda.gpu COMMAND cuda_gpu_test --gtest_brief=1)
set_tests_properties(cuda.gpu PROPERTIES SKIP_RETURN_CODE 77)

add_executable(cuda_no_driver_test no_driver_test.cc ../support/device_cpu.cc)
lanewise_suite_options(cuda_no_driver_test)
target_link_libraries(cuda_no_driver_test PUBLIC test_suite GTest::gtest_main)
add_test(NAME cuda.no_driver COMMAND cuda_no_driver_test)
set_tests_properties(cuda.no_driver PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

if(BUILD_SHARED_LIBS)
  return()
endif()

# The shim defines the kernels and every CUDA function that the library calls, so the linker takes
# neither the real kernels nor the runtime from their archives.
add_library(cuda_shim OBJECT shim/kernels.cc shim/runtime.cc shim/threads.cc)
target_include_directories(cuda_shim PRIVATE ${internals} .)
target_include_directories(cuda_shim SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_shim PRIVATE test_support)
# A GPU faults on a misaligned access. A fortified longjmp refuses to change stacks.
target_compile_options(cuda_shim PRIVATE
  -O1 -ffp-contract=off -fno-strict-aliasing -Wno-unused-parameter -U_FORTIFY_SOURCE
  -fsanitize=alignment -fsanitize-undefined-trap-on-error)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(grid ${CMAKE_CURRENT_BINARY_DIR}/batch_norm_grid.txt)
set(grid_script ${PROJECT_SOURCE_DIR}/bench/batch_norm_grid.py)
add_custom_command(OUTPUT ${grid} COMMAND Python3::Interpreter ${grid_script} > ${grid}
                   DEPENDS ${grid_script})

add_executable(cuda_shim_test geometry_test.cc runtime_test.cc shim/device.cc ${grid})
lanewise_suite_options(cuda_shim_test)
target_include_directories(cuda_shim_test PRIVATE ${internals} .)
target_compile_definitions(cuda_shim_test PRIVATE BATCH_NORM_GRID="${grid}")
target_link_libraries(cuda_shim_test PUBLIC cuda_shim ${suites})
set_target_properties(cuda_suites cuda_shim_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# On a small GPU, small tensors take the long walks that large ones take on a large GPU.
foreach(gpu large small)
  add_test(NAME cuda.shim.${gpu} COMMAND cuda_shim_test --gtest_brief=1 --gtest_filter=-Large.*)
  set_tests_properties(cuda.shim.${gpu} PROPERTIES ENVIRONMENT LANEWISE_SHIM_GPU=${gpu})
endforeach()
