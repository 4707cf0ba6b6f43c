find_package(ZLIB REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
if(Boost_VERSION VERSION_LESS 1.76) # From then on, Boost.Regex is headers alone.
  find_package(Boost CONFIG REQUIRED COMPONENTS regex)
endif()

temper_layer(database USES temper_os PRIVATE Boost::headers $<TARGET_NAME_IF_EXISTS:Boost::regex>
                                              nlohmann_json::nlohmann_json ZLIB::ZLIB)
temper_embed(temper_database shipped_records ROOT ${PROJECT_SOURCE_DIR}/db PATTERNS *.json)
temper_embed(temper_database shipped_rules ROOT ${PROJECT_SOURCE_DIR}/data PATTERNS identity.json)
