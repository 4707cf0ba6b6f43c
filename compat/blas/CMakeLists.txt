file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(temper_system_blas SHARED ${sources})
target_include_directories(temper_system_blas PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(temper_system_blas PRIVATE temper fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(temper_system_blas REUSE_FROM temper_standard_headers)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# It is never unloaded, because its threads and its driver's would outlive it.
target_link_options(temper_system_blas PRIVATE LINKER:--version-script=${exports}
                    ${TEMPER_NO_UNDEFINED} LINKER:-z,nodelete)
set_target_properties(temper_system_blas PROPERTIES
  OUTPUT_NAME blas SOVERSION 3 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/temper/blas INSTALL_RPATH $ORIGIN/../..)

install(TARGETS temper_system_blas LIBRARY DESTINATION lib/temper/blas)
