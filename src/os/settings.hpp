#pragma once

#include <string>

namespace temper::impl {

/// What the user chooses through environment variables.
struct Settings {
  std::string device;           ///< TEMPER_DEVICE; empty for the best device.
  std::string database_dir;     ///< TEMPER_DB_DIR or the usual folder; empty without a home.
  std::string cache_dir;        ///< TEMPER_CACHE_DIR or the usual folder; empty without a home.
  std::string cache_mib;        ///< TEMPER_CACHE_MIB.
  std::string compile_threads;  ///< TEMPER_COMPILE_THREADS.
  std::string log;              ///< TEMPER_LOG.
  std::string record;           ///< TEMPER_RECORD.
  std::string tune;             ///< TEMPER_TUNE.
  std::string cuda_home;        ///< CUDA_HOME or CUDA_PATH, searched for NVIDIA's libraries.

  static Settings from_environment();
};

}  // namespace temper::impl
