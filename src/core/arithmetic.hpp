#pragma once

#include <cstdint>
#include <optional>

namespace temper::impl {

constexpr int64_t kKiB = 1024;
constexpr int64_t kMiB = 1024 * kKiB;

constexpr double real(int64_t value) { return static_cast<double>(value); }

/// For a >= 0 and b > 0. Cannot overflow.
constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

/// Nothing if it overflows.
constexpr std::optional<int64_t> exact_sum(int64_t a, int64_t b) {
  if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) return std::nullopt;
  return a + b;
}

/// Nothing if it overflows.
constexpr std::optional<int64_t> exact_product(int64_t a, int64_t b) {
  // Every call's checks come here, and dividing is slow.
  const auto is_small = [](int64_t x) { return x == static_cast<int32_t>(x); };
  if ((is_small(a) && is_small(b)) || a == 0 || b == 0) return a * b;
  const bool fits = a > 0 ? (b > 0 ? a <= INT64_MAX / b : b >= INT64_MIN / a)
                          : (b > 0 ? a >= INT64_MIN / b : a >= INT64_MAX / b);
  return fits ? std::optional(a * b) : std::nullopt;
}

/// The largest power of two that divides `value`, and at most `limit`, itself a power of two.
constexpr int64_t power_of_two_factor(int64_t value, int64_t limit) {
  const auto bits = static_cast<uint64_t>(value | limit);
  return static_cast<int64_t>(bits & (~bits + 1));
}

}  // namespace temper::impl
