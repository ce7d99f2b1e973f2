cmake_minimum_required(VERSION 3.21)

file(STRINGS include/lanewise.h version REGEX "^#define LW_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(lanewise VERSION ${version} LANGUAGES C
        DESCRIPTION "Elementwise and batch-norm operators for ML runtimes")

option(LANEWISE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_INSTALL "Install the library, its headers and packages" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
if(NOT MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic>")
endif()
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LANEWISE_WERROR})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)

if(EXISTS ${PROJECT_SOURCE_DIR}/src/CMakeLists.txt) # TEMPORARY
  add_subdirectory(src)
  add_library(lanewise::lanewise ALIAS lanewise)
  if(LANEWISE_INSTALL)
    include(cmake/install.cmake)
  endif()
endif()

if(LANEWISE_BUILD_TESTS OR LANEWISE_BUILD_BENCHMARKS)
  enable_language(CXX)
endif()
if(LANEWISE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(LANEWISE_BUILD_BENCHMARKS AND EXISTS ${PROJECT_SOURCE_DIR}/bench/CMakeLists.txt) # TEMPORARY
  add_subdirectory(bench)
endif()
if(LANEWISE_BUILD_EXAMPLES AND TARGET lanewise) # TEMPORARY
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/source_package.cmake)
endif()
