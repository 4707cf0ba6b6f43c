find_package(OpenCL REQUIRED)

add_library(temper_test_support STATIC checks.cpp problems.cpp product.cpp setup.cpp)
target_include_directories(temper_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(temper_test_support PUBLIC temper_workload GTest::gmock)
# The references sum in extended precision, which is too slow unoptimised.
target_compile_options(temper_test_support PRIVATE -O1)

# A program that has driver objects of its own; shared with the benchmarks.
add_library(temper_test_caller STATIC caller.cpp cuda_caller.cpp opencl_caller.cpp)
target_include_directories(temper_test_caller PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(temper_test_caller PUBLIC temper temper_opencl_headers OpenCL::OpenCL
                                         PRIVATE temper_device)
