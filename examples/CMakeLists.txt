find_package(OpenCL REQUIRED)

add_executable(outside_kernel outside_kernel.cpp)
target_link_libraries(outside_kernel PRIVATE temper::temper OpenCL::OpenCL)
target_compile_definitions(outside_kernel PRIVATE CL_TARGET_OPENCL_VERSION=120)

add_test(NAME outside_kernel COMMAND outside_kernel ${CMAKE_CURRENT_BINARY_DIR}/db)
set_tests_properties(outside_kernel PROPERTIES PASS_REGULAR_EXPRESSION "group = [0-9]+.per_item = [0-9]+"
                     ENVIRONMENT TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
