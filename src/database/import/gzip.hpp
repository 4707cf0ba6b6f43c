#pragma once

#include <cstdint>
#include <string>

namespace temper::impl {

/// Bytes that are not gzipped come back as they are. Rejects a result of more than `most_bytes`.
std::string unzipped(std::string bytes, int64_t most_bytes);

}  // namespace temper::impl
