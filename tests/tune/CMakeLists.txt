add_executable(faulty_worker faulty/worker.cpp)
target_link_libraries(faulty_worker PRIVATE temper_tune)

temper_tests(tune temper_tune temper_test_support THOROUGH *StoresEachKindOfFailure*)
add_dependencies(tune_tests faulty_worker)
target_compile_definitions(tune_tests PRIVATE FAULTY_WORKER="$<TARGET_FILE_NAME:faulty_worker>")
