add_test(NAME check_layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_layers_test.sh
                                   ${PROJECT_SOURCE_DIR}/scripts/check-layers)
