# Defines `std::span<const EmbeddedFile> temper::impl::<function>()` in a target, holding the files
# that match the patterns. Each is named by its path under ROOT.
function(temper_embed target function)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ROOT" "PATTERNS")
  list(TRANSFORM arg_PATTERNS PREPEND ${arg_ROOT}/)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${arg_PATTERNS})

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteEmbedded.cmake)
  # A command line on Windows is too short for the list.
  file(CONFIGURE OUTPUT ${source}.list CONTENT "${paths}")
  add_custom_command(OUTPUT ${source} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dfunction=${function} -Droot=${arg_ROOT} -Dsource=${source} -P ${script}
    DEPENDS ${paths} ${source}.list ${script} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in)
  target_sources(${target} PRIVATE ${source})
endfunction()
