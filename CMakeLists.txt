cmake_minimum_required(VERSION 3.22)
project(temper VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A BLAS for OpenCL and CUDA devices, tuned from a database")

option(TEMPER_BUILD_TESTS "Build the tests, examples and benchmarks" OFF)
option(TEMPER_PYTHON_TARGET "Define the Python module's target outside pip too, for tools" OFF)
option(TEMPER_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${TEMPER_WERROR}>:-Werror>)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  # At -O3 it warns of harmless std::string and std::vector calls, as in GCC bug 105329.
  add_compile_options(-Wno-array-bounds -Wno-maybe-uninitialized -Wno-restrict
                      -Wno-stringop-overflow -Wno-stringop-truncation -Wno-use-after-free)
endif()

# A sanitizer's runtime is in the program, so a library's references to it stay undefined.
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES -fsanitize)
  set(TEMPER_NO_UNDEFINED LINKER:--no-undefined)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

include(cmake/Embed.cmake)
include(cmake/Layer.cmake)
include(cmake/Precompile.cmake)

temper_precompile(temper_standard_headers)

add_subdirectory(src/core)
add_subdirectory(src/os)
add_subdirectory(src/database)
add_subdirectory(src/device)
add_subdirectory(src/problems)
add_subdirectory(src/families)
add_subdirectory(src/launch)
add_subdirectory(src/verify)
add_subdirectory(src/dispatch)
add_subdirectory(src/routines)
add_subdirectory(src/expressions)
add_subdirectory(src/workload)
add_subdirectory(src/tune)
add_subdirectory(src/api)

add_subdirectory(compat)
add_subdirectory(cli)

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
elseif(TEMPER_PYTHON_TARGET)
  add_subdirectory(python EXCLUDE_FROM_ALL)
endif()

include(cmake/Package.cmake)

if(TEMPER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
