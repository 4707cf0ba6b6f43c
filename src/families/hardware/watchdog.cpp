#include "families/hardware/watchdog.hpp"

#include <algorithm>

namespace temper::impl {

double longest_launch_seconds(const DeviceInfo& device) {
  // The cost model may be several times too hopeful, and a hot phone runs slower still.
  constexpr double kMargin = 10;
  return device.hardware.watchdog_seconds / kMargin;
}

void cut_for_watchdog(Plan& plan, const DeviceInfo& device) {
  const double longest = longest_launch_seconds(device);
  if (longest == 0) return;
  for (Launch& launch : plan.launches) {
    // Whatever the size, so that small and large problems share a kernel and its check.
    launch.define({{"RUNS_IN_PARTS", 1}});
    launch.sizes.add({{"first_group", 0}});
    if (plan.estimated_seconds <= longest || launch.needs_all_groups) continue;
    // Any one of the launches may take most of the time. Each part is whole waves of groups.
    const double share = std::min(longest * real(launch.repeats) / plan.estimated_seconds, 1.0);
    const int64_t wave =
        std::max<int64_t>(device.limits.compute_units / device.hardware.engines_per_unit, 1) *
        launch.kernel.resident_groups;
    const auto groups = static_cast<int64_t>(share * real(launch.groups));
    launch.groups_at_once =
        groups == launch.groups ? groups : std::max<int64_t>(groups / wave, 1) * wave;
  }
}

}  // namespace temper::impl
