# WebAssembly, with the Emscripten that is on the path. Programs run under node.
# -DLANEWISE_SKIP_ISAS=wasmsimd gives a module for engines without SIMD.
execute_process(COMMAND em-config EMSCRIPTEN_ROOT OUTPUT_VARIABLE emscripten
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# Emscripten 3.1's loader would hand file names to node's fetch.
set(CMAKE_CROSSCOMPILING_EMULATOR node --no-experimental-fetch)
include(${emscripten}/cmake/Modules/Platform/Emscripten.cmake)

set(LANEWISE_USE_PTHREADPOOL OFF CACHE BOOL "")
set(LANEWISE_USE_CPUINFO OFF CACHE BOOL "")
