temper_tests(disk temper temper_test_support)
target_sources(disk_tests PRIVATE ../database/processes.cpp)
# PoCL keeps to one cache, whatever a test does to HOME.
set_property(TEST disk APPEND PROPERTY ENVIRONMENT POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl)
