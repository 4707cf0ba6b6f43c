#include "tune/warm.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "os/log.hpp"
#include "os/settings.hpp"
#include "routines/steps.hpp"

namespace temper::impl {

bool is_cached(const Plan& plan, const Device& device) {
  return std::ranges::all_of(
      plan.launches, [&](const Launch& launch) { return device.is_cached(spec_of(launch)); });
}

size_t precompile(const Workload& workload, Queue& queue,
                  const std::function<void(size_t done, size_t total)>& on_progress,
                  WorkerOptions options) {
  if (Settings::from_environment().cache_dir.empty()) return 0;
  Workers workers(queue.target(), std::move(options));
  std::set<KernelIds> seen;
  for (const WorkloadRow& call : workload) {
    try {
      for (const Part& part : parts_of(problem_of(call), queue.target(), /*scalars=*/2)) {
        const Choice choice = choose(part.problem, queue.target(), queue.database());
        if (!seen.insert(kernels_of(choice.plan)).second) continue;
        if (!is_cached(choice.plan, *queue.device())) {
          workers.compile(part.problem, choice.winner.config);
        }
      }
    } catch (const Error& error) {
      log::debug("nothing to compile for {}: {}", to_string(call), error.what());
    }
  }
  const size_t total = workers.backlog();
  while (workers.backlog() > 0) {
    on_progress(total - workers.backlog(), total);
    workers.drain(workers.backlog() - 1);
  }
  return total;
}

std::vector<KernelSpec> load_choices(const Workload& workload, Queue& queue) {
  std::vector<KernelSpec> kernels;
  for (const WorkloadRow& call : workload) {
    for (const Part& part : parts_of(problem_of(call), queue.target(), /*scalars=*/2)) {
      const Choice choice = queue.choice_for(part.problem);
      for (const Launch& launch : choice.plan.launches) {
        KernelSpec spec = spec_of(launch);
        if (std::ranges::count(kernels, spec) == 0) kernels.push_back(std::move(spec));
      }
    }
  }
  return kernels;
}

}  // namespace temper::impl
