find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

temper_layer(tune USES temper_blas PRIVATE ${CSV_LIBRARY})
target_include_directories(temper_tune SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
