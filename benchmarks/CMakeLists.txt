add_executable(best_known best_known.cpp)
target_link_libraries(best_known PRIVATE temper_cli)

add_executable(sweep sweep.cpp)
target_link_libraries(sweep PRIVATE temper_cli)

add_executable(choices choices.cpp)
target_link_libraries(choices PRIVATE temper_tune)

add_executable(replay_tuner replay_tuner.cpp)
target_link_libraries(replay_tuner PRIVATE temper_tune)
# It replays stored times and measures none, so it can be a test too.
add_test(NAME replay_tuner COMMAND replay_tuner)
set_tests_properties(replay_tuner PROPERTIES SKIP_RETURN_CODE 77)

add_executable(host_overhead host_overhead.cpp)
target_link_libraries(host_overhead PRIVATE temper_test_caller fmt::fmt)

add_executable(database_benchmark database.cpp)
target_link_libraries(database_benchmark PRIVATE temper_database)

add_executable(system_blas_benchmark system_blas.cpp)
target_link_libraries(system_blas_benchmark PRIVATE temper_system_blas fmt::fmt ${CMAKE_DL_LIBS})

add_library(native_calls MODULE native_calls.cpp)
target_link_libraries(native_calls PRIVATE temper)

add_library(unknown_gpu_layer MODULE unknown_gpu_layer.cpp)
target_link_libraries(unknown_gpu_layer PRIVATE temper_opencl_headers)
