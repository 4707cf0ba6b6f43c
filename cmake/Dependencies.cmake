# Finds each library that Temper uses, or else fetches it. FETCHCONTENT_SOURCE_DIR_<NAME> names a
# copy to use in place of a download.
include(FetchContent)

# temper_fetch(NAME TARGET REPOSITORY TAG [INCLUDE FOLDER] [SOURCES FILE...] [DEFINES NAME...])
# defines TARGET from NAME's sources, unless it exists. Each of these libraries is a few plain
# files, and their own builds would add tests, options and files to install.
function(temper_fetch name target repository tag)
  if(TARGET ${target})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 4 arg "" INCLUDE "SOURCES;DEFINES")
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                       GIT_SUBMODULES "" SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  set(root ${${name}_SOURCE_DIR})

  set(library temper_fetched_${name})
  if(arg_SOURCES)
    list(TRANSFORM arg_SOURCES PREPEND ${root}/)
    add_library(${library} STATIC ${arg_SOURCES})
    target_compile_options(${library} PRIVATE -w)
    set(scope PUBLIC)
  else()
    add_library(${library} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${library} SYSTEM ${scope} ${root}/${arg_INCLUDE})
  target_compile_definitions(${library} ${scope} ${arg_DEFINES})
  add_library(${target} ALIAS ${library})
endfunction()

# For a library that installs no CMake package: temper_find(TARGET HEADER [LIBRARY]).
function(temper_find target header)
  string(MAKE_C_IDENTIFIER ${target} name)
  find_path(${name}_INCLUDE_DIR ${header})
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN})
  endif()
  if(${name}_INCLUDE_DIR AND (${name}_LIBRARY OR NOT ARGN))
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(${target} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

find_package(Threads REQUIRED)

if(NOT TEMPER_FETCH_ALL)
  find_package(CLI11 CONFIG QUIET)
  find_package(fmt CONFIG QUIET)
  find_package(nlohmann_json CONFIG QUIET)
  find_package(ZLIB QUIET)
  temper_find(temper::csv csv.h csv)
  temper_find(temper::opencl CL/cl.h)
  temper_find(temper::xxhash xxhash.h)

  find_package(Boost 1.74 CONFIG QUIET OPTIONAL_COMPONENTS regex)
  # From 1.76 on, Boost.Regex is headers alone.
  if(Boost_VERSION VERSION_GREATER_EQUAL 1.76)
    temper_find(temper::regex boost/regex.hpp)
  elseif(TARGET Boost::regex)
    add_library(temper::regex ALIAS Boost::regex)
  endif()
endif()

temper_fetch(cli11 CLI11::CLI11 CLIUtils/CLI11 v2.1.2 INCLUDE include)
temper_fetch(fmt fmt::fmt fmtlib/fmt 9.1.0 INCLUDE include SOURCES src/format.cc)
temper_fetch(json nlohmann_json::nlohmann_json nlohmann/json v3.11.2 INCLUDE include)
temper_fetch(zlib ZLIB::ZLIB madler/zlib v1.3.1
             SOURCES adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)
temper_fetch(csv temper::csv rgamble/libcsv b1d5212831842ee5869d99bc208a21837e4037d5 SOURCES libcsv.c)
temper_fetch(opencl temper::opencl KhronosGroup/OpenCL-Headers v2023.02.06)
temper_fetch(xxhash temper::xxhash Cyan4973/xxHash v0.8.1)
# Without the rest of Boost, it has to be told to lock its caches.
temper_fetch(regex temper::regex boostorg/regex boost-1.81.0 INCLUDE include
             DEFINES BOOST_REGEX_STANDALONE BOOST_HAS_THREADS)
