find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(python ${Python3_EXECUTABLE} -B)
set(check ${python} ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${PROJECT_BINARY_DIR})

foreach(surface IN ITEMS symbols headers flags json environment python)
  temper_add_test(compatibility_${surface} ${check} ${surface})
  set_tests_properties(compatibility_${surface} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
foreach(name IN ITEMS version_1 check)
  temper_add_test(compatibility_${name} ${python} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_property(TEST compatibility_${name} APPEND PROPERTY ENVIRONMENT
               TEMPER_COMMAND=$<TARGET_FILE:temper_command>)
endforeach()

add_custom_target(baselines COMMAND ${check} --update USES_TERMINAL)
add_dependencies(baselines temper_command temper temper_system_blas)
if(TARGET clblast)
  add_dependencies(baselines clblast)
endif()
