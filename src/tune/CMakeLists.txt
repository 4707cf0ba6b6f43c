find_path(FCCP_INCLUDE_DIR libfccp/csv.h REQUIRED)

temper_layer(tune USES temper_blas)
target_include_directories(temper_tune SYSTEM PRIVATE ${FCCP_INCLUDE_DIR})
