#pragma once

#include <cstddef>
#include <functional>

#include "dispatch/queue.hpp"
#include "tune/workers.hpp"
#include "workload/workload.hpp"

namespace temper::impl {

/// Whether the disk cache holds all of the plan's kernels.
bool is_cached(const Plan& plan, const Device& device);

/// Compiles, in parallel, the kernels that the queue would choose for the workload and that the
/// disk cache lacks. Returns how many those were. A row that cannot run is passed over.
size_t precompile(const Workload& workload, Queue& queue,
                  const std::function<void(size_t done, size_t total)>& on_progress,
                  WorkerOptions options = {});

/// Then loads and checks each row's choice, which compiles the next candidate if one does not
/// build. Returns the kernels.
std::vector<KernelSpec> load_choices(const Workload& workload, Queue& queue);

}  // namespace temper::impl
