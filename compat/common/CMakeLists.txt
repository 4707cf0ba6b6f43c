add_library(temper_compat STATIC offload.cpp report.cpp)
target_include_directories(temper_compat PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(temper_compat PUBLIC temper_os)
target_precompile_headers(temper_compat REUSE_FROM temper_standard_headers)

# temper_preloaded_face(PRELOAD SERVER FOLDER SOURCE...): a library for `temper run` to preload, from
# preload.c, and its server, from the sources. Both go into lib/temper/FOLDER.
function(temper_preloaded_face preload server folder)
  add_library(${preload} MODULE preload.c ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/preload.c)
  target_include_directories(${preload} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${preload} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${preload} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)

  add_library(${server} MODULE ${ARGN})
  target_link_libraries(${server} PRIVATE temper temper_compat ${CMAKE_DL_LIBS})
  target_precompile_headers(${server} REUSE_FROM temper_standard_headers)
  temper_shared_library(${server})
  set_target_properties(${server} PROPERTIES INSTALL_RPATH $ORIGIN/../..)

  set_target_properties(${preload} ${server} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/temper/${folder})
  install(TARGETS ${preload} ${server} LIBRARY DESTINATION lib/temper/${folder})
endfunction()
