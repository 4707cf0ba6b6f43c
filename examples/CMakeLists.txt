# Also a project of its own, against an installation: cmake -S examples -B B -DCMAKE_PREFIX_PATH=P
cmake_minimum_required(VERSION 3.22)
project(temper_examples LANGUAGES C CXX)

if(NOT TARGET temper::temper)
  find_package(temper REQUIRED)
endif()
find_package(OpenCL REQUIRED)

foreach(source gemm.c solve.cpp conjugate_gradients.cpp opencl_queue.cpp outside_kernel.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE temper::temper)
endforeach()

foreach(name opencl_queue outside_kernel)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
endforeach()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(cuda_stream cuda_stream.cpp)
  target_link_libraries(cuda_stream PRIVATE temper::temper CUDA::cudart)
endif()

add_test(NAME outside_kernel COMMAND outside_kernel ${CMAKE_CURRENT_BINARY_DIR}/db)
set_tests_properties(outside_kernel PROPERTIES PASS_REGULAR_EXPRESSION "group = [0-9]+.per_item = [0-9]+"
                     ENVIRONMENT TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
add_test(NAME conjugate_gradients COMMAND conjugate_gradients)
set_tests_properties(conjugate_gradients PROPERTIES ENVIRONMENT TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
