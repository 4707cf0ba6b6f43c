temper_tests(routines temper temper_core FILTER -*/f16:*/bf16:*/f64:*/c32:*/c64)
foreach(type f16 bf16 f64 c32 c64)
  temper_add_test(routines_${type} routines_tests --gtest_filter=*/${type})
  set_tests_properties(routines_${type} PROPERTIES LABELS thorough)
endforeach()
# The references sum in extended precision, which is too slow unoptimised.
set_source_files_properties(matrix.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

# The factorisations with the panel kernels of a GPU, whose groups need a thread each on a CPU.
file(COPY panels DESTINATION .)
foreach(way in_registers by_launches)
  temper_add_test(routines_${way} routines_tests --gtest_filter=Lapack.*/f32:-*Batch*)
  set_property(TEST routines_${way} APPEND PROPERTY ENVIRONMENT POCL_MAX_PTHREAD_COUNT=3
               TEMPER_LOG=off TEMPER_DB_DIR=${CMAKE_CURRENT_BINARY_DIR}/panels/${way})
  set_tests_properties(routines_${way} PROPERTIES LABELS thorough)
endforeach()
