#pragma once

#include <string>

#include "database/store/index.hpp"

namespace temper::impl {

/// The files as a device with this runtime and driver sees them. Those of one model and runtime
/// become one, so that the latest record counts whichever holds it; the user's and the shipped ones
/// stay apart. Failures under other drivers are left out.
IndexedFiles combine(const IndexedFiles& files, const std::string& runtime,
                     const std::string& driver_version, const IdentityRules& rules,
                     const CacheFolder& cache);

}  // namespace temper::impl
