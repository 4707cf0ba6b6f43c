set(folder lib/temper/clblast)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clblast SHARED ${sources})
target_include_directories(clblast PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(clblast PUBLIC temper_opencl_headers PRIVATE temper temper_compat)
target_precompile_headers(clblast REUSE_FROM temper_standard_headers)
# The C functions must reach our templates even where a real CLBlast is loaded too.
temper_shared_library(clblast CALLS_ITS_OWN)
set_target_properties(clblast PROPERTIES SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
                      INSTALL_RPATH ${TEMPER_ORIGIN}/../.. BUILD_WITH_INSTALL_RPATH ON)
if(WIN32)
  set_target_properties(clblast PROPERTIES PREFIX "")
else()
  set_target_properties(clblast PROPERTIES CXX_VISIBILITY_PRESET default) # exports.map hides the rest.
endif()

file(GENERATE OUTPUT CLBlastConfig.cmake INPUT CLBlastConfig.cmake.in)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(CLBlastConfigVersion.cmake VERSION 1.7.0
                                 COMPATIBILITY SameMajorVersion)

install(TARGETS clblast LIBRARY DESTINATION ${folder} ARCHIVE DESTINATION ${folder}
        RUNTIME DESTINATION bin) # A DLL finds libtemper's only in its own folder.
install(DIRECTORY include DESTINATION ${folder})
install(FILES clblast.pc DESTINATION ${folder}/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CLBlastConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/CLBlastConfigVersion.cmake
        DESTINATION ${folder}/cmake)
