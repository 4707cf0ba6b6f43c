# macOS on Arm.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(ZIG_TARGET aarch64-macos)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
# Only installing needs it, and CMake stops without one.
set(CMAKE_INSTALL_NAME_TOOL false CACHE STRING "")
