temper_tests(db_commands temper_database)
add_dependencies(db_commands_tests temper_command)
target_compile_definitions(db_commands_tests PRIVATE TEMPER_COMMAND="$<TARGET_FILE:temper_command>")

add_test(NAME shipped_records COMMAND temper_command db check --db ${PROJECT_SOURCE_DIR}/db)
set_tests_properties(shipped_records PROPERTIES ENVIRONMENT TEMPER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
