# Makes a target whose precompiled headers others reuse. Without them, half of the build goes to
# reading the standard library.
function(temper_precompile name)
  set(source ${PROJECT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <complex> <filesystem> <functional>
    <map> <memory> <mutex> <optional> <random> <set> <span> <string> <unordered_map> <variant>
    <vector> <fmt/core.h> ${ARGN})
endfunction()
