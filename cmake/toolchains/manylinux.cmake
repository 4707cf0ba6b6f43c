# Any Linux on x86-64 with glibc 2.28 or later. scripts/release installs the compiler.
set(prefix ${CMAKE_CURRENT_LIST_DIR}/../../build/manylinux/bin/x86_64-conda-linux-gnu)
cmake_path(NORMAL_PATH prefix)
set(CMAKE_C_COMPILER ${prefix}-gcc)
set(CMAKE_CXX_COMPILER ${prefix}-g++)
# Those systems' libstdc++ is too old for C++20, so each library has a hidden copy.
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--exclude-libs,ALL")
endforeach()
