# What test_*.py here use where there is no GPU; scripts/test-python runs those.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_C_VISIBILITY_PRESET default)
set(CMAKE_CXX_VISIBILITY_PRESET default)

foreach(major 12 13)
  add_library(stand_in_cublas_${major} SHARED stand_in_cublas.c)
  target_compile_definitions(stand_in_cublas_${major} PRIVATE MAJOR=${major})
  target_include_directories(stand_in_cublas_${major} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(stand_in_cublas_${major} PROPERTIES OUTPUT_NAME cublas SUFFIX .so.${major})

  add_library(cublas_client_${major} MODULE client.c)
  target_link_libraries(cublas_client_${major} PRIVATE stand_in_cublas_${major})
endforeach()

add_library(cuda_on_opencl MODULE cuda_on_opencl.cpp)
target_link_libraries(cuda_on_opencl PRIVATE temper ${CMAKE_DL_LIBS})
target_compile_options(cuda_on_opencl PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
