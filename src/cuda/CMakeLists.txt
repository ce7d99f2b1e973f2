# The kernels are a target of their own because nvcc takes other options than the C compiler.
add_library(lanewise_kernels OBJECT kernels.cu)
target_include_directories(lanewise_kernels PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
set_target_properties(lanewise_kernels PROPERTIES CUDA_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
# No fusing, as on the CPU; and nothing that would make a C program link the C++ library.
target_compile_options(lanewise_kernels PRIVATE
  -fmad=false -Xcompiler=-fno-exceptions,-fno-threadsafe-statics -Xfatbin=-compress-all
  $<$<BOOL:${LANEWISE_WERROR}>:-Xptxas=--warn-on-spills,--warning-as-error>)

target_sources(lanewise PRIVATE backend.c launch.c walk.c $<TARGET_OBJECTS:lanewise_kernels>)
target_compile_definitions(lanewise PRIVATE LW_HAS_CUDA=1)
target_link_libraries(lanewise PRIVATE CUDA::cudart_static)
