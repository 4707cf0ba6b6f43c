# Linux on 64-bit Arm with musl. Like Android, it has libc++ and none of glibc's extensions.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(ZIG_TARGET aarch64-linux-musl)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
# Clang turns these on once it finds GCC for Arm, and would then refuse its own precompiled headers.
list(APPEND CMAKE_CXX_COMPILER -mno-outline-atomics)
