temper_tests(database temper_database ZLIB::ZLIB THOROUGH Evaluate.PublicData*)
target_compile_definitions(database_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
