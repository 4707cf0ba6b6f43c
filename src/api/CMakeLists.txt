file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(temper SHARED ${sources})
add_library(temper::temper ALIAS temper)
target_include_directories(temper PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# CMake fails on a C++ feature in a folder that has enabled only C.
target_compile_features(temper PUBLIC $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_link_libraries(temper PRIVATE temper_expressions temper_tune)
target_precompile_headers(temper REUSE_FROM temper_standard_headers)
temper_shared_library(temper)
# The prefix keeps a DLL's files apart from those of temper.exe.
set_target_properties(temper PROPERTIES PREFIX lib SOVERSION 1 DEFINE_SYMBOL TEMPER_BUILDS_LIBRARY)

install(TARGETS temper EXPORT temper LIBRARY DESTINATION lib ARCHIVE DESTINATION lib
        RUNTIME DESTINATION bin INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/temper DESTINATION include)
