add_subdirectory(clblast)
if(TEMPER_HAS_SYSTEM_BLAS)
  add_subdirectory(blas)
endif()
