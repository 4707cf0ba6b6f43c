#pragma once

#include <memory>

#include "core/plan.hpp"
#include "core/problem.hpp"
#include "device/device.hpp"
#include "families/family.hpp"

// Drivers miscompile. So kernels solve a small problem on a stream of their own before they serve a
// caller. Each check runs once, and the device keeps its verdict.
namespace temper::impl {

/// Fails with ErrorKind::unsupported if the plan relies on something undocumented that this driver
/// lacks.
void require_self_checks(const std::shared_ptr<Device>& device, const Plan& plan);

/// Fails with ErrorKind::build_failed if the config, which gave `plan` for the problem, gets the
/// problem's miniature wrong.
void require_right_result(const std::shared_ptr<Device>& device, const Target& target,
                          const Problem& problem, const Config& config, const Plan& plan);

}  // namespace temper::impl
