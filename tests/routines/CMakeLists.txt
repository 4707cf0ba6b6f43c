temper_tests(routines temper temper_core FILTER -*/f16:*/bf16:*/f64:*/c32:*/c64)
foreach(type f16 bf16 f64 c32 c64)
  temper_add_test(routines_${type} routines_tests --gtest_filter=*/${type})
  set_tests_properties(routines_${type} PROPERTIES LABELS thorough)
endforeach()
# The references sum in extended precision, which is too slow unoptimised.
set_source_files_properties(matrix.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
