temper_layer(core USES fmt::fmt Threads::Threads PRIVATE temper::xxhash)
target_compile_definitions(temper_core PUBLIC TEMPER_VERSION="${PROJECT_VERSION}")
