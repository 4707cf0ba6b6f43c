add_library(temper_compat STATIC offload.cpp report.cpp)
target_include_directories(temper_compat PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(temper_compat PUBLIC temper_os)
target_precompile_headers(temper_compat REUSE_FROM temper_standard_headers)
