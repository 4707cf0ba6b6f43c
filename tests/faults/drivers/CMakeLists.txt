# Apart from the other libraries, so that only a program that asks for these finds them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_CXX_VISIBILITY_PRESET default)
# Their callers declare the functions with other pointer types, as they do the real drivers'.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)

add_library(fault_injector SHARED graph.cpp injector.cpp ledger.cpp)
target_include_directories(fault_injector PUBLIC ${PROJECT_SOURCE_DIR}/tests)

add_library(stand_in_cuda SHARED cuda.cpp)
target_include_directories(stand_in_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stand_in_cuda PRIVATE fault_injector)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

foreach(version 11.2 12 13)
  string(SUBSTRING ${version} 0 2 major)
  add_library(stand_in_nvrtc_${major} SHARED nvrtc.cpp)
  target_compile_definitions(stand_in_nvrtc_${major} PRIVATE NVRTC_MAJOR=${major})
  target_link_libraries(stand_in_nvrtc_${major} PRIVATE fault_injector)
  # With SOVERSION, all three would make the link libnvrtc.so.
  set_target_properties(stand_in_nvrtc_${major} PROPERTIES OUTPUT_NAME nvrtc SUFFIX .so.${version})
endforeach()

add_library(opencl_layer MODULE opencl_layer.cpp remembered_binaries.cpp)
target_link_libraries(opencl_layer PRIVATE fault_injector temper_opencl_headers)
