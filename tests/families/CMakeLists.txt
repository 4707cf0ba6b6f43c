set(slow *RandomAcceptedConfigs*:*WarpAtom*:OnePassSolves*)
temper_tests(families temper_test_support rapidcheck FILTER -${slow})
temper_add_test(families_random families_tests --gtest_filter=${slow})
set_tests_properties(families_random PROPERTIES LABELS thorough)
