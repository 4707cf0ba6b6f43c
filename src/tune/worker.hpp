#pragma once

#include <functional>
#include <string_view>

#include "families/family.hpp"

namespace temper::impl {

using Planner = std::function<Planned(const Problem&, const Config&, const Target&)>;

/// The whole life of a worker process: answers the requests of the tuner that started it, and ends
/// with it. Tests plant faulty kernels through `planner`.
[[noreturn]] void serve_tuner(std::string_view device_selector, const Planner& planner = plan);

}  // namespace temper::impl
