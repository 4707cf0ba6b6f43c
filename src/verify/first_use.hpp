#pragma once

#include <memory>

#include "device/device.hpp"
#include "families/family.hpp"
#include "families/plan.hpp"
#include "problems/problem.hpp"

// Drivers miscompile. So kernels solve a small problem on a stream of their own before they serve a
// caller. Each check runs once, and the device keeps its verdict.
namespace temper::impl {

/// Fails with ErrorKind::unsupported if the plan relies on something undocumented that this driver
/// lacks.
void require_self_checks(const std::shared_ptr<Device>& device, const Plan& plan);

struct CheckCase {
  Problem problem;
  Planned planned;
};

/// Miniatures that run the plan's own kernels: with whole and partial last blocks, and with k
/// divided and not. The plain miniature stands in if none has the same kernels.
std::vector<CheckCase> check_cases(const Problem& problem, const Config& config, const Plan& plan,
                                   Target target);

/// What is wrong, if the config, which gave `plan` for the problem, gets one of the problem's
/// miniatures wrong.
std::optional<std::string> fault_of(const std::shared_ptr<Device>& device, const Target& target,
                                    const Problem& problem, const Config& config, const Plan& plan);

}  // namespace temper::impl
