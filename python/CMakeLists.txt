find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE temper fmt::fmt ${CMAKE_DL_LIBS})
target_precompile_headers(_native PRIVATE <nanobind/nanobind.h> <algorithm> <complex> <functional>
                          <map> <memory> <optional> <span> <string> <vector> <fmt/core.h>)
# Its own sources are not ours to keep free of warnings.
target_compile_options(nanobind-static PRIVATE -w)

# The package's folder is an installation prefix, with the module beside bin and lib.
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _native LIBRARY DESTINATION .)

if(SKBUILD)
  # Where NVIDIA's wheels put NVRTC, for CUDA 13 and 12.
  set_target_properties(temper temper_command PROPERTIES INSTALL_RPATH
                        "$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/cuda_nvrtc/lib")
endif()
