// Counts of calls, which are added to the file that TEMPER_REPORT names when the process ends.
#pragma once

#include "compat/blas/entry.hpp"

namespace temper::system_blas {

void count_on_host(Entry& entry);

/// The device's id must last until then.
void count_on_device(Entry& entry, const char* device);

}  // namespace temper::system_blas
