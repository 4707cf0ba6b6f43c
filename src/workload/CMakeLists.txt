find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

temper_layer(workload USES temper_routines PRIVATE ${CSV_LIBRARY})
target_include_directories(temper_workload SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
