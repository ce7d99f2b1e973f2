add_executable(accuracy main.cc probe.cc sample.cc sweep.cc
                        ../support/device_cpu.cc ../support/guarded_memory.cc)
target_include_directories(accuracy PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(accuracy PRIVATE lanewise)
set_target_properties(accuracy PROPERTIES UNITY_BUILD ON)
