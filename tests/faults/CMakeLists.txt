add_subdirectory(drivers)

# Temper opens the drivers by name, and so finds the stand-ins that the program has loaded.
temper_tests(faults -Wl,--no-as-needed stand_in_cuda stand_in_nvrtc_11 stand_in_nvrtc_12
             stand_in_nvrtc_13 fault_injector clblast temper_system_blas temper_test_caller
             temper_test_support THOROUGH *OpenCl*:Clblast*)
add_dependencies(faults_tests opencl_layer)
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS
                            OPENCL_LAYER="$<TARGET_FILE:opencl_layer>")
