if(CMAKE_CROSSCOMPILING AND WIN32)
  # Under Wine, the driver sees only the variables that a test is started with. And the count of
  # allocations relies on replacing operator new in the library, which a DLL does not allow.
  set(twins BorrowedOpenCl.EitherDeviceOfAContextWorks)
  set(no_device Process.AMachineWithoutDevicesSaysWhatToInstall)
  set(filter FILTER -${twins}:${no_device}:Api.AWarmCallAllocatesNothing)
  temper_add_test(api_twins api_tests --gtest_filter=${twins})
  temper_add_test(api_no_device api_tests --gtest_filter=${no_device})
  set_property(TEST api_twins APPEND PROPERTY ENVIRONMENT "POCL_DEVICES=pthread pthread")
  set_property(TEST api_no_device APPEND PROPERTY ENVIRONMENT POCL_DEVICES=none)
endif()

temper_tests(api temper_test_caller temper_test_support ${filter})
target_sources(api_tests PRIVATE c_example.c)
set_source_files_properties(c_example.c PROPERTIES COMPILE_OPTIONS "-std=c99;-Wpedantic"
                                                  SKIP_PRECOMPILE_HEADERS ON)

if(NOT TEMPER_RUNS_ALL_TESTS)
  return()
endif()

add_test(NAME exports COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exports_test.sh
                              $<TARGET_FILE:temper> ${PROJECT_SOURCE_DIR}/include/temper)
add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND}
                              ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
set_tests_properties(install PROPERTIES ENVIRONMENT
  "TEMPER_DB_DIR=${CMAKE_CURRENT_BINARY_DIR}/db;TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
