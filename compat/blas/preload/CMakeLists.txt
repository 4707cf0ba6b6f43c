file(GLOB sources CONFIGURE_DEPENDS *.cpp)
temper_preloaded_face(temper_blas_preload temper_blas_server preload ${sources})
target_link_libraries(temper_blas_server PRIVATE temper_offload)
