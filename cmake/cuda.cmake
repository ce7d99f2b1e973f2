# Decides LANEWISE_CUDA, and where it is on, provides the language and the target CUDA::cudart_static.
if(NOT DEFINED LANEWISE_CUDA AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    find_package(CUDAToolkit 12 QUIET)
  endif()
endif()
option(LANEWISE_CUDA "Build the CUDA back end (default: if nvcc 12 or later is found)"
       ${CUDAToolkit_FOUND})

if(LANEWISE_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Code for sm_80 runs on sm_86 and sm_89 too. Later chips compile the PTX of sm_90.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()
