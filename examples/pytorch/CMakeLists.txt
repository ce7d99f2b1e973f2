cmake_minimum_required(VERSION 3.21)
project(lanewise_torch C CXX)

add_subdirectory(../.. lanewise)
find_library(torch_cpu torch_cpu REQUIRED)
find_path(torch_include torch/csrc/stable/library.h REQUIRED)

add_library(lanewise_torch MODULE extension.cc)
target_compile_features(lanewise_torch PRIVATE cxx_std_20)
target_include_directories(lanewise_torch SYSTEM PRIVATE ${torch_include})
target_link_libraries(lanewise_torch PRIVATE lanewise::lanewise ${torch_cpu})
