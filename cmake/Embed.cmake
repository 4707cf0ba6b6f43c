# Defines `std::span<const EmbeddedFile> temper::impl::<function>()` in a target, holding the files
# that match the patterns. Each is named by its path under ROOT.
function(temper_embed target function)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ROOT" "PATTERNS")
  list(TRANSFORM arg_PATTERNS PREPEND ${arg_ROOT}/)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${arg_PATTERNS})

  set(blobs "")
  set(entries "")
  foreach(path IN LISTS paths)
    file(RELATIVE_PATH name ${arg_ROOT} ${path})
    string(MAKE_C_IDENTIFIER "temper_${function}_${name}" symbol)
    string(APPEND blobs "EMBED(${symbol}, \"${path}\")\n")
    string(APPEND entries "      {\"${name}\", {${symbol}_begin, ${symbol}_end}},\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(${target} PRIVATE ${source})
endfunction()
