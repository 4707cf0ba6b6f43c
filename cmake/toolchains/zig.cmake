# Clang with libc++, for ZIG_TARGET. scripts/check-systems installs Zig, which brings the systems'
# headers and libraries.
set(tools ${CMAKE_CURRENT_LIST_DIR}/../../build/zig)
cmake_path(NORMAL_PATH tools)
set(CMAKE_C_COMPILER ${tools}/cc --target=${ZIG_TARGET})
set(CMAKE_CXX_COMPILER ${tools}/c++ --target=${ZIG_TARGET})
set(CMAKE_AR ${tools}/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${tools}/ranlib CACHE FILEPATH "")
