find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests spend their time in the library and the driver; optimising them only slows the build.
add_compile_options(-O0)
# So that the programs and their precompiled headers get the same flags.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
temper_precompile(temper_test_headers <gmock/gmock.h>)
target_link_libraries(temper_test_headers PRIVATE GTest::gmock)

# Makes the sources under the current folder the test program <name>_tests. It runs as one CTest
# test, so that a device is opened and a kernel compiled once, with a database and cache of its own.
function(temper_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_precompile_headers(${name}_tests REUSE_FROM temper_test_headers)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "TEMPER_DB_DIR=${CMAKE_CURRENT_BINARY_DIR}/db;TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
