find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE temper fmt::fmt ${CMAKE_DL_LIBS})
target_precompile_headers(_native PRIVATE <nanobind/nanobind.h> <algorithm> <complex> <functional>
                          <map> <memory> <optional> <span> <string> <vector> <fmt/core.h>)
# Its own sources are not ours to keep free of warnings.
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
  endif()
endforeach()

# The package's folder is an installation prefix, with the module beside bin and lib.
set_target_properties(_native PROPERTIES INSTALL_RPATH ${TEMPER_ORIGIN}/lib)
install(TARGETS _native LIBRARY DESTINATION .)

if(SKBUILD)
  # Our own libraries, and where NVIDIA's wheels put NVRTC for CUDA 13 and 12.
  set(folders lib ../nvidia/cu13/lib ../nvidia/cuda_nvrtc/lib)
  list(TRANSFORM folders PREPEND ${TEMPER_ORIGIN}/../)
  set_target_properties(temper temper_command PROPERTIES INSTALL_RPATH "${folders}")
endif()

set(TEMPER_OPENCL_LOADER "" CACHE FILEPATH "An OpenCL loader to ship, for systems without one")
if(TEMPER_OPENCL_LOADER)
  install(PROGRAMS ${TEMPER_OPENCL_LOADER} DESTINATION lib RENAME libtemper_opencl_loader.so)
endif()
