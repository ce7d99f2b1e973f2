add_executable(bench_wasm main.c plain.c)
target_compile_options(bench_wasm PRIVATE -O3 -msimd128)
target_link_libraries(bench_wasm PRIVATE lanewise::lanewise)
target_link_options(bench_wasm PRIVATE -sINITIAL_MEMORY=64MB -sEXIT_RUNTIME)
