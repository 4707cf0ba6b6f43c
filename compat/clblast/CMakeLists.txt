# Unlike libtemper, this links to the OpenCL loader, as every program that uses it does.
find_library(OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
if(NOT OPENCL_LOADER)
  message(WARNING "libclblast.so.1 is left out, because libOpenCL.so.1 was not found")
  return()
endif()

set(folder lib/temper/clblast)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clblast SHARED ${sources})
target_include_directories(clblast PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(clblast PUBLIC temper_opencl_headers ${OPENCL_LOADER} PRIVATE temper)
# For the flags that the precompiled headers were made with.
target_compile_definitions(clblast PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
target_precompile_headers(clblast REUSE_FROM temper_standard_headers)
# The C functions must reach our templates even where a real CLBlast is loaded too. The library
# stays loaded, because it keeps the caller's queues.
target_link_options(clblast PRIVATE LINKER:--version-script=${exports} ${TEMPER_NO_UNDEFINED}
                                    LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(clblast PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
                      INSTALL_RPATH $ORIGIN/../.. BUILD_WITH_INSTALL_RPATH ON
                      CXX_VISIBILITY_PRESET default)  # exports.map hides the rest.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(CLBlastConfigVersion.cmake VERSION 1.7.0
                                 COMPATIBILITY SameMajorVersion)

install(TARGETS clblast LIBRARY DESTINATION ${folder})
install(DIRECTORY include DESTINATION ${folder})
install(FILES clblast.pc DESTINATION ${folder}/pkgconfig)
install(FILES CLBlastConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CLBlastConfigVersion.cmake
        DESTINATION ${folder}/cmake)
