# Linked statically, so that every instruction of a run is in the one file.
add_executable(bench_traced traced.cc)
target_link_libraries(bench_traced PRIVATE bench_lanewise_job -static)
