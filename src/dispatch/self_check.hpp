#pragma once

#include <memory>

#include "core/plan.hpp"
#include "device/device.hpp"

namespace temper::impl {

/// Fails with ErrorKind::unsupported if the plan relies on something undocumented that this driver
/// lacks. Each check runs once, on a stream of its own; its verdict is kept with the kernels.
void require_self_checks(const std::shared_ptr<Device>& device, const Plan& plan);

}  // namespace temper::impl
