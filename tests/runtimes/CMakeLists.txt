# scripts/check-runtimes runs the rest, which need Oclgrind or clang.
temper_tests(runtimes temper_test_support FILTER -*Sample*:Amd*)
