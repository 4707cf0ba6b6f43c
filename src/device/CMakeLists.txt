# Headers only: the loader is opened at run time.
add_library(temper_opencl_headers INTERFACE)
target_link_libraries(temper_opencl_headers INTERFACE temper::opencl)
target_compile_definitions(temper_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=120)

temper_layer(device USES temper_os PRIVATE temper_database temper_opencl_headers)
temper_embed(temper_device kernel_files ROOT ${PROJECT_SOURCE_DIR}/kernels PATTERNS *.cl *.h)
