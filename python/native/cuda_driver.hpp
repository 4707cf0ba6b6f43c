// The little that this module asks of NVIDIA's driver itself.
#pragma once

#include <cstdint>

namespace temper::python {

inline constexpr intptr_t kLegacyStream = 1;
inline constexpr intptr_t kPerThreadStream = 2;

/// Makes a device's primary context current while it lasts, and keeps that context for good.
class PrimaryContext {
 public:
  explicit PrimaryContext(int device);
  ~PrimaryContext();
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;

 private:
  int (*pop_)(void**);
};

}  // namespace temper::python
