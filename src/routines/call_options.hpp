#pragma once

#include <memory>
#include <span>

#include "core/dtype.hpp"
#include "device/stream.hpp"

namespace temper::impl {

struct CallOptions {
  MathMode mode = MathMode::standard;
  std::span<const Event* const> wait_for;
  std::unique_ptr<Event>* completion = nullptr;  ///< Receives an event that covers all the work.
};

}  // namespace temper::impl
