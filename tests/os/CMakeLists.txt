temper_tests(os temper_test_support)

add_executable(echo_child echo/child.cpp)
target_link_libraries(echo_child PRIVATE temper_os)
add_dependencies(os_tests echo_child)
target_compile_definitions(os_tests PRIVATE ECHO_CHILD="$<TARGET_FILE:echo_child>")

add_executable(unloading unloading/unloading.cpp)
target_include_directories(unloading PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(unloading PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(unloading temper)
temper_add_test(unloading unloading $<TARGET_FILE:temper>)
