# `temper run` preloads the first library into every program, so it needs nothing but the C library.
# It loads the second at a program's first call of cuBLAS.
add_library(temper_cublas_preload MODULE preload.c)
target_include_directories(temper_cublas_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(temper_cublas_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(temper_cublas_preload PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(temper_cublas MODULE ${sources})
target_link_libraries(temper_cublas PRIVATE temper temper_compat ${CMAKE_DL_LIBS})
target_precompile_headers(temper_cublas REUSE_FROM temper_standard_headers)
temper_shared_library(temper_cublas)
set_target_properties(temper_cublas PROPERTIES INSTALL_RPATH $ORIGIN/../..)

set_target_properties(temper_cublas temper_cublas_preload PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/temper/cublas)
install(TARGETS temper_cublas temper_cublas_preload LIBRARY DESTINATION lib/temper/cublas)
