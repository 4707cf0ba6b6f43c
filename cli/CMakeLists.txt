# All but main(), so that tests and benchmarks can use the parts.
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources main.cpp)
if(NOT TEMPER_HAS_SYSTEM_BLAS)
  list(FILTER sources EXCLUDE REGEX "^run[./]")
endif()
add_library(temper_cli STATIC ${sources})
target_include_directories(temper_cli PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(temper_cli PUBLIC temper_tune nlohmann_json::nlohmann_json
                                 PRIVATE CLI11::CLI11 temper_opencl_headers)
temper_embed(temper_cli report_styles ROOT ${CMAKE_CURRENT_SOURCE_DIR}/support PATTERNS *.css)
temper_precompile(temper_cli_headers <nlohmann/json.hpp>)
target_link_libraries(temper_cli_headers PRIVATE nlohmann_json::nlohmann_json)
target_precompile_headers(temper_cli REUSE_FROM temper_cli_headers)
# Parsing a command line takes no time; optimising CLI11 takes a lot.
set_source_files_properties(support/command.cpp PROPERTIES COMPILE_OPTIONS ${TEMPER_UNOPTIMISED}
                                                          SKIP_PRECOMPILE_HEADERS ON)

add_executable(temper_command main.cpp)
target_link_libraries(temper_command PRIVATE temper_cli)
target_compile_definitions(temper_command PRIVATE
                           TEMPER_HAS_SYSTEM_BLAS=$<BOOL:${TEMPER_HAS_SYSTEM_BLAS}>)
set_target_properties(temper_command PROPERTIES OUTPUT_NAME temper)
install(TARGETS temper_command RUNTIME DESTINATION bin)
