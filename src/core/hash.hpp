#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace temper::impl {

uint64_t hash_bytes(const void* data, size_t size);

/// A 128-bit hash as 32 hexadecimal digits: safe as a file name.
std::string digest(std::string_view bytes);

}  // namespace temper::impl
