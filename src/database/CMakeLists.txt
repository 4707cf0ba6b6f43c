find_package(ZLIB REQUIRED)
# From this version on, Boost.Regex is headers alone.
find_package(Boost 1.76 CONFIG REQUIRED)

temper_layer(database USES temper_os PRIVATE Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)
temper_embed(temper_database shipped_records ROOT ${PROJECT_SOURCE_DIR}/db PATTERNS *.json)
temper_embed(temper_database shipped_rules ROOT ${PROJECT_SOURCE_DIR}/data PATTERNS identity.json)
