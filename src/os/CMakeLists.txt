temper_layer(os USES temper_core PRIVATE ${CMAKE_DL_LIBS})
