find_package(OpenCL REQUIRED)

add_executable(outside_kernel outside_kernel.cpp)
target_link_libraries(outside_kernel PRIVATE temper::temper OpenCL::OpenCL)
target_compile_definitions(outside_kernel PRIVATE CL_TARGET_OPENCL_VERSION=120)
