file(GLOB sources CONFIGURE_DEPENDS *.cpp)
temper_preloaded_face(temper_cublas_preload temper_cublas cublas ${sources})
