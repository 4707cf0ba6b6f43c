find_package(OpenCL REQUIRED)

temper_tests(clblast clblast OpenCL::OpenCL temper temper_test_support THOROUGH Thorough*)
add_dependencies(clblast_tests temper_command)  # The tuner's worker.

add_test(NAME clblast_forwarding COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/forwarding_test.sh
                                         ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR})
add_test(NAME clblast_install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh
                                      ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})

# Never built here. It gives clang-tidy a compile command.
add_library(clblast_consumer OBJECT EXCLUDE_FROM_ALL consumer/consumer.c
            ../packages/clblast_sgemm.c)
target_link_libraries(clblast_consumer PRIVATE clblast)
