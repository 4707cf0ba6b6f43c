# `temper run` preloads the first library into every program, so it needs nothing but the C library.
# It loads the second at a program's first call that may be worth a device.
add_library(temper_blas_preload MODULE preload.c host_function.c)
target_include_directories(temper_blas_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(temper_blas_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(temper_blas_preload PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)

add_library(temper_blas_server MODULE binding.cpp lapack.cpp server.cpp)
target_link_libraries(temper_blas_server PRIVATE temper_offload)
target_precompile_headers(temper_blas_server REUSE_FROM temper_standard_headers)
temper_shared_library(temper_blas_server)
set_target_properties(temper_blas_server PROPERTIES INSTALL_RPATH $ORIGIN/../..)

set_target_properties(temper_blas_server temper_blas_preload PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/temper/preload)
install(TARGETS temper_blas_server temper_blas_preload LIBRARY DESTINATION lib/temper/preload)
