#pragma once

#include <cstdint>

namespace temper::impl {

constexpr int64_t kKiB = 1024;
constexpr int64_t kMiB = 1024 * kKiB;

constexpr double real(int64_t value) { return static_cast<double>(value); }

/// For a >= 0 and b > 0. Cannot overflow.
constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

/// The largest power of two that divides `value`, and at most `limit`, itself a power of two.
constexpr int64_t power_of_two_factor(int64_t value, int64_t limit) {
  const auto bits = static_cast<uint64_t>(value | limit);
  return static_cast<int64_t>(bits & (~bits + 1));
}

}  // namespace temper::impl
