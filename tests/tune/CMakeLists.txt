add_executable(faulty_worker faulty/worker.cpp)
target_link_libraries(faulty_worker PRIVATE temper_tune)

add_executable(waiting_worker faulty/waiting_worker.cpp)
target_link_libraries(waiting_worker PRIVATE temper_tune)

temper_tests(tune temper_tune temper_test_support THOROUGH *StoresEachKindOfFailure*)
add_dependencies(tune_tests faulty_worker waiting_worker)
target_compile_definitions(tune_tests PRIVATE FAULTY_WORKER="$<TARGET_FILE_NAME:faulty_worker>"
                                              WAITING_WORKER="$<TARGET_FILE_NAME:waiting_worker>")
