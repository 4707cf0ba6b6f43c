file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(temper SHARED ${sources})
add_library(temper::temper ALIAS temper)
target_include_directories(temper PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# CMake fails on a C++ feature in a folder that has enabled only C.
target_compile_features(temper PUBLIC $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_link_libraries(temper PRIVATE temper_expressions temper_tune ${CMAKE_DL_LIBS})
target_precompile_headers(temper REUSE_FROM temper_standard_headers)
# Hidden visibility alone would still export the standard library's templates.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(temper PRIVATE LINKER:--version-script=${exports} ${TEMPER_NO_UNDEFINED})
# It stays loaded, because drivers call back into it, and threads run its destructors as they end.
target_link_options(temper PRIVATE LINKER:-z,nodelete)
set_target_properties(temper PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})

install(TARGETS temper EXPORT temper LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/temper DESTINATION include)
