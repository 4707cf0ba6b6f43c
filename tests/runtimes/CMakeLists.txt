# scripts/check-runtimes runs the rest, which are for Oclgrind.
temper_tests(runtimes temper_test_support FILTER -*Sample*)
