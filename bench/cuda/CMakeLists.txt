set_target_properties(bench_cases bench_lanewise_job PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(cuda_cases MODULE cases.cc)
target_link_libraries(cuda_cases PRIVATE bench_lanewise_job)
# PyTorch brings its own CUDA runtime and C++ library into the same process.
target_link_options(cuda_cases PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
