temper_layer(core USES fmt::fmt Threads::Threads)
target_include_directories(temper_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(temper_core PUBLIC TEMPER_VERSION="${PROJECT_VERSION}")
