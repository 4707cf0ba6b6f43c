#pragma once

#include <string_view>
#include <vector>

#include "families/family.hpp"

// What drivers do, but do not promise. A plan may rely on it; dispatch then proves it first.
namespace temper::impl {

/// A small product that is right only if the driver has a feature.
struct SelfCheck {
  std::string_view feature;
  Problem problem;
  Config config;
};

/// One for each undocumented feature that the plan relies on.
std::vector<SelfCheck> self_checks_for(const Plan& plan, const DeviceInfo& device);

}  // namespace temper::impl
