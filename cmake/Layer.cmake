# Makes the sources under the current folder, but for those under WITHOUT, the static library
# temper_<name>.
function(temper_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" WITHOUT "USES;PRIVATE")
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "^${arg_WITHOUT}/")
  add_library(temper_${name} STATIC ${sources})
  target_include_directories(temper_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(temper_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  target_precompile_headers(temper_${name} REUSE_FROM temper_standard_headers)
endfunction()
