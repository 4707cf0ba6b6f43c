temper_tests(api temper_test_caller temper_test_support)
target_sources(api_tests PRIVATE c_example.c)
set_source_files_properties(c_example.c PROPERTIES COMPILE_OPTIONS "-std=c99;-Wpedantic"
                                                  SKIP_PRECOMPILE_HEADERS ON)

add_test(NAME exports COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exports_test.sh
                              $<TARGET_FILE:temper> ${PROJECT_SOURCE_DIR}/include/temper)
add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND}
                              ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
set_tests_properties(install PROPERTIES ENVIRONMENT
  "TEMPER_DB_DIR=${CMAKE_CURRENT_BINARY_DIR}/db;TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
