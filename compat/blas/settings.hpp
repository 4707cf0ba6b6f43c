#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compat/common/offload.hpp"

namespace temper::system_blas {

using compat::Offload;

/// What the environment says, as of the process's first call.
struct Settings {
  Offload offload = Offload::automatic;
  std::string host_blas;
  std::string device;
  std::string log;
  std::optional<int64_t> local_rank;  ///< Among the MPI ranks on this machine.
  int64_t cores = 1;                  ///< That this process may run on.
};

const Settings& settings();

void debug(std::string_view message);
void warn(std::string_view message);

/// Ends the process. BLAS has no other way to say that a result is missing.
[[noreturn]] void stop(std::string_view message);

}  // namespace temper::system_blas
