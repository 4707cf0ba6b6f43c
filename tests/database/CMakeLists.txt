find_package(ZLIB REQUIRED)

temper_tests(database temper_database ZLIB::ZLIB)
target_compile_definitions(database_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
