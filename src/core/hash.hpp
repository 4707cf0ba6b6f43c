#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace temper::impl {

uint64_t hash_bytes(const void* data, size_t size);

inline constexpr size_t kDigestLength = 32;

/// A 128-bit hash in hexadecimal digits: safe as a file name.
std::string digest(std::string_view bytes);

}  // namespace temper::impl
