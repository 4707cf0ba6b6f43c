# The target `clblast`, from the folder that holds this file's.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

if(NOT TARGET clblast)
  get_filename_component(_clblast_folder "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
  add_library(clblast SHARED IMPORTED)
  set_target_properties(clblast PROPERTIES
    IMPORTED_LOCATION "${_clblast_folder}/libclblast.so.1"
    IMPORTED_SONAME libclblast.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_clblast_folder}/include"
    INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
  unset(_clblast_folder)
endif()
