# A project that builds Temper as a part of itself; see scripts/check-packages.
cmake_minimum_required(VERSION 3.22)
project(fetching LANGUAGES C)

include(FetchContent)
# The two folders are named only so that the compiler's cache serves this build too. The clone
# removes the inner one.
FetchContent_Declare(temper GIT_REPOSITORY ${REPOSITORY} GIT_TAG main
                     SOURCE_DIR ${PROJECT_BINARY_DIR}/temper
                     BINARY_DIR ${PROJECT_BINARY_DIR}/temper/build
                     PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)
FetchContent_MakeAvailable(temper)

add_executable(gemm ${temper_SOURCE_DIR}/examples/gemm.c)
target_link_libraries(gemm PRIVATE temper::temper)
