temper_tests(device temper_test_support THOROUGH Nvrtc.Compiles*)
