# What other projects need to find an installation, wherever it is moved to; and the .deb or .zip.
include(CMakePackageConfigHelpers)

install(EXPORT temper NAMESPACE temper:: FILE temperConfig.cmake DESTINATION lib/cmake/temper)
# Every release keeps the interface of those before it.
write_basic_package_version_file(temperConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/temperConfigVersion.cmake DESTINATION lib/cmake/temper)

configure_file(cmake/temper.pc.in temper.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/temper.pc DESTINATION lib/pkgconfig)

# A Debian package states its licence in this file.
install(FILES LICENSE DESTINATION share/doc/temper RENAME copyright)

set(TEMPER_LICENSES "" CACHE PATH "A folder with the licences of what is built into Temper")
if(TEMPER_LICENSES)
  install(DIRECTORY ${TEMPER_LICENSES}/ DESTINATION share/doc/temper/licenses)
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  else()
    set(CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_CONTACT "Temper's maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "It can also stand in for CLBlast and for the system's BLAS.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  include(CPack)
endif()
