temper_layer(database USES temper_os nlohmann_json::nlohmann_json PRIVATE temper::regex ZLIB::ZLIB)
# Or Boost would classify letters by the user's language on Windows.
target_compile_definitions(temper_database PRIVATE BOOST_REGEX_NO_W32)
temper_embed(temper_database shipped_records ROOT ${PROJECT_SOURCE_DIR}/db PATTERNS *.json)
temper_embed(temper_database shipped_rules ROOT ${PROJECT_SOURCE_DIR}/data PATTERNS identity.json)
