temper_tests(system_blas temper_system_blas temper temper_test_support ${CMAKE_DL_LIBS}
             FILTER -Types/*:BeyondNetlib.*)
target_sources(system_blas_tests PRIVATE ${PROJECT_SOURCE_DIR}/compat/blas/forecast.cpp)
target_include_directories(system_blas_tests PRIVATE ${PROJECT_SOURCE_DIR})

add_library(ilp64_blas MODULE ilp64_blas.c)
add_dependencies(system_blas_tests ilp64_blas)

set(REFERENCE_BLAS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas/libblas.so.3
    CACHE FILEPATH "The reference BLAS, which the tests of libblas.so.3 compare with")
set_source_files_properties(blas.cpp PROPERTIES COMPILE_DEFINITIONS
                            REFERENCE_BLAS="${REFERENCE_BLAS}")

foreach(type f32 f64 c32 c64)
  temper_add_test(system_blas_${type} system_blas_tests --gtest_filter=*/${type})
  set_tests_properties(system_blas_${type} PROPERTIES LABELS thorough)
endforeach()
temper_add_test(system_blas_beyond_netlib system_blas_tests --gtest_filter=BeyondNetlib.*)
set_tests_properties(system_blas_beyond_netlib PROPERTIES LABELS thorough)

temper_add_test(temper_run_preload bash ${CMAKE_CURRENT_SOURCE_DIR}/preload_test.sh
                $<TARGET_FILE:temper_command> ${REFERENCE_BLAS})
temper_add_test(temper_run bash ${CMAKE_CURRENT_SOURCE_DIR}/run_test.sh ${CMAKE_COMMAND}
                ${PROJECT_BINARY_DIR} ${REFERENCE_BLAS})
