# All that the build does differently for a system or a compiler.
include(CheckSymbolExists)

if(WIN32)
  set(TEMPER_OTHER_OS posix) # The folder of src/os to leave out.
  set(TEMPER_OS_LIBRARIES advapi32 ntdll shell32)
  add_compile_definitions(_WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
else()
  set(TEMPER_OTHER_OS windows)
  set(TEMPER_OS_LIBRARIES ${CMAKE_DL_LIBS})
  # Android has posix_spawn from version 9 on. Termux builds for older ones, and has it as a package.
  find_library(ANDROID_SPAWN_LIBRARY android-spawn)
  if(ANDROID_SPAWN_LIBRARY)
    list(APPEND TEMPER_OS_LIBRARIES ${ANDROID_SPAWN_LIBRARY})
  endif()
endif()

# libblas.so.3 and `temper run` depend on how glibc's loader works.
check_symbol_exists(__GLIBC__ features.h TEMPER_HAS_SYSTEM_BLAS)

# Most tests, and the benchmarks, use Linux's own calls and tools.
if(TEMPER_HAS_SYSTEM_BLAS AND NOT CMAKE_CROSSCOMPILING)
  set(TEMPER_RUNS_ALL_TESTS ON)
endif()

# How a library names its own folder in a search path.
if(APPLE)
  set(TEMPER_ORIGIN @loader_path)
else()
  set(TEMPER_ORIGIN $ORIGIN)
endif()

if(MSVC)
  set(TEMPER_UNOPTIMISED /Od)
  add_compile_options(/utf-8 /bigobj /permissive- /W3 $<$<BOOL:${TEMPER_WERROR}>:/WX>
                      $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
else()
  set(TEMPER_UNOPTIMISED -O0)
  # Arm's compilers would fuse a product into a sum, and so round the host's results differently.
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                      $<$<BOOL:${TEMPER_WERROR}>:-Werror>)
endif()

if(MINGW)
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(-static) # So that no DLL of the compiler's has to go with ours.
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  # At -O3 it warns of harmless std::string and std::vector calls, as in GCC bug 105329.
  add_compile_options(-Wno-array-bounds -Wno-maybe-uninitialized -Wno-restrict
                      -Wno-stringop-overflow -Wno-stringop-truncation -Wno-use-after-free)
endif()

# Makes a shared library export what exports.map in the current folder lists, and stay loaded.
# Hidden visibility alone would still export the standard library's templates.
function(temper_shared_library target)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  if(MSVC)
    set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
  elseif(NOT APPLE)
    target_link_options(${target} PRIVATE LINKER:--version-script,${exports})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
  if(WIN32 OR APPLE)
    return()
  endif()
  # The library's own calls must reach its own functions, even where another has the same names.
  cmake_parse_arguments(PARSE_ARGV 1 arg CALLS_ITS_OWN "" "")
  target_link_options(${target} PRIVATE LINKER:-z,nodelete
                      $<$<BOOL:${arg_CALLS_ITS_OWN}>:LINKER:-Bsymbolic>)
  # A sanitizer's runtime is in the program, so a library's references to it stay undefined.
  if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES -fsanitize)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()
