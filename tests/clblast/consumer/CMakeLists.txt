cmake_minimum_required(VERSION 3.22)
project(consumer C)

find_package(CLBlast 1.5 REQUIRED)
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE clblast)
target_compile_definitions(consumer PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(consumer PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
