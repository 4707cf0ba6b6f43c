temper_tests(lifetime temper_test_caller temper_test_support FILTER -Memory.*)

temper_add_test(memory lifetime_tests --gtest_filter=Memory.*)
temper_add_test(memory_on_cuda_stand_in lifetime_tests --gtest_filter=Memory.*)
set_property(TEST memory_on_cuda_stand_in APPEND PROPERTY ENVIRONMENT TEMPER_DEVICE=cuda:0
             LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_cuda>)
set_tests_properties(memory memory_on_cuda_stand_in PROPERTIES LABELS thorough)
