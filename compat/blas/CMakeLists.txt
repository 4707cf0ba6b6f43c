# libblas.so.3 needs libtemper_host_blas.so, which is empty. `temper run` puts a copy of the template
# before it on the loader's path, with the host BLAS's path written over the placeholder. The loader
# then finds in the host BLAS whatever libblas.so.3 lacks.
set(empty ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
file(CONFIGURE OUTPUT ${empty} CONTENT "")
add_library(temper_host_blas SHARED ${empty})
add_library(temper_host_blas_template MODULE ${empty})
string(REPEAT @ 4096 placeholder)
target_link_options(temper_host_blas_template PRIVATE LINKER:--auxiliary=/${placeholder})
set_target_properties(temper_host_blas_template PROPERTIES
  PREFIX "" OUTPUT_NAME host_blas_template LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/temper)

# What libblas.so.3 shares with the server in preload/.
set(exporting auxiliary.cpp cblas.cpp fortran.cpp)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${exporting})
add_library(temper_offload OBJECT ${sources})
target_link_libraries(temper_offload PUBLIC temper temper_compat ${CMAKE_DL_LIBS})
target_precompile_headers(temper_offload REUSE_FROM temper_standard_headers)
add_subdirectory(preload)

add_library(temper_system_blas SHARED ${exporting})
target_link_libraries(temper_system_blas PRIVATE temper_offload)
target_link_libraries(temper_system_blas PRIVATE
                      -Wl,--push-state,--no-as-needed temper_host_blas -Wl,--pop-state)
# LD_LIBRARY_PATH overrides a RUNPATH, but not the RPATH that some linkers write by default.
target_link_options(temper_system_blas PRIVATE LINKER:--enable-new-dtags)
add_dependencies(temper_system_blas temper_host_blas_template temper_blas_preload temper_blas_server)
target_precompile_headers(temper_system_blas REUSE_FROM temper_standard_headers)

temper_shared_library(temper_system_blas)
set_target_properties(temper_system_blas PROPERTIES
  OUTPUT_NAME blas SOVERSION 3
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/temper/blas INSTALL_RPATH $ORIGIN/../..)

install(TARGETS temper_host_blas LIBRARY DESTINATION lib)
install(TARGETS temper_host_blas_template LIBRARY DESTINATION lib/temper)
install(TARGETS temper_system_blas LIBRARY DESTINATION lib/temper/blas)
