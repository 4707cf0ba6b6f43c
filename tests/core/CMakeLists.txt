temper_tests(core temper_core)
