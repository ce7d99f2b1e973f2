# 32-bit Arm Linux with hardware floats; NEON is found at run time. Programs run under qemu.
set(CMAKE_SYSTEM_PROCESSOR armv7)
set(triple arm-linux-gnueabihf)
set(qemu qemu-arm)
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi) # notes on a change in gcc 7
set(LANEWISE_TEST_ISAS scalar neon neonfma)
include(${CMAKE_CURRENT_LIST_DIR}/linux.cmake)
