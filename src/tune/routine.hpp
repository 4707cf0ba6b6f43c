#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/device_info.hpp"
#include "core/problem.hpp"
#include "dispatch/queue.hpp"
#include "dispatch/trial.hpp"

namespace temper::impl {

/// What the commands need to know of a routine.
struct Routine {
  std::string_view name;

  /// Rejects a shape that is empty or that the routine does not take.
  Problem (*problem)(const MatMulShape&);

  /// Calls the routine as a program would, on the trial's operands.
  void (*call)(Queue&, const Trial&);

  /// Shapes of all kinds, sized for the device, in f32. The first few make a fair short sample.
  std::vector<MatMulShape> (*spread)(const DeviceInfo&);
};

std::span<const Routine> all_routines();

/// Ignores case. Rejects an unknown name, listing the known ones.
const Routine& find_routine(std::string_view name);

}  // namespace temper::impl
