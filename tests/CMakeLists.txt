if(NOT TEMPER_FETCH_ALL)
  find_package(GTest CONFIG QUIET)
endif()
if(NOT TARGET GTest::gmock)
  set(INSTALL_GTEST OFF)
  FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git
                       GIT_TAG release-1.12.1)
  FetchContent_MakeAvailable(googletest)
endif()

# A suite's tests for one system alone are in a folder of this name.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)

# Tests spend their time in the library and the driver; optimising them only slows the build.
add_compile_options(${TEMPER_UNOPTIMISED})
# So that the programs and their precompiled headers get the same flags.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
temper_precompile(temper_test_headers <gmock/gmock.h>)
target_link_libraries(temper_test_headers PRIVATE GTest::gmock)

# temper_add_test(NAME COMMAND...), with a database and cache of its own.
function(temper_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment TEMPER_DB_DIR=${CMAKE_CURRENT_BINARY_DIR}/db
                  TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
  # PoCL compiles each kernel again for its group size. One suite keeps to that, as users do.
  if(NOT name STREQUAL api)
    list(APPEND environment POCL_WORK_GROUP_SPECIALIZATION=0)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# Makes the sources under the current folder the test program <name>_tests. It runs as one CTest
# test, so that a device is opened and a kernel compiled once. The cases that match THOROUGH
# become the test <name>_thorough.
function(temper_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILTER;THOROUGH" "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${system}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${arg_UNPARSED_ARGUMENTS} GTest::gmock GTest::gtest_main)
  target_precompile_headers(${name}_tests REUSE_FROM temper_test_headers)
  if(arg_THOROUGH)
    set(arg_FILTER -${arg_THOROUGH})
    temper_add_test(${name}_thorough ${name}_tests --gtest_filter=${arg_THOROUGH})
    set_tests_properties(${name}_thorough PROPERTIES LABELS thorough)
  elseif(NOT arg_FILTER)
    set(arg_FILTER *)
  endif()
  temper_add_test(${name} ${name}_tests --gtest_filter=${arg_FILTER})
endfunction()

if(TEMPER_RUNS_ALL_TESTS)
  find_package(rapidcheck REQUIRED)
  file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
  list(TRANSFORM suites REPLACE "/.*" "")
else()
  set(suites api database disk os routines support)
endif()
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
