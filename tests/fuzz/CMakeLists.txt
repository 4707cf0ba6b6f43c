# Only the preset asan can link this; scripts/fuzz builds and runs it.
add_executable(fuzz_readers EXCLUDE_FROM_ALL mutator.cpp readers.cpp)
target_link_libraries(fuzz_readers PRIVATE temper_tune)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
