#include "dispatch/preparer.hpp"

#include <atomic>
#include <exception>
#include <shared_mutex>

#include "core/error.hpp"
#include "dispatch/neighbours.hpp"
#include "dispatch/task.hpp"
#include "launch/launcher.hpp"
#include "os/background.hpp"
#include "os/exit_delay.hpp"
#include "os/large_stack.hpp"

namespace temper::impl {

struct Preparer::Jobs {
  std::shared_mutex running;
  std::atomic<bool> are_cancelled = false;
};

struct Preparer::Pending {
  Choice choice;
  std::exception_ptr failure;
  std::atomic<bool> is_done = false;
};

Preparer::Preparer(std::shared_ptr<Device> device, std::shared_ptr<Database> database)
    : device_(std::move(device)), database_(std::move(database)), jobs_(std::make_shared<Jobs>()) {}

Preparer::~Preparer() {
  jobs_->are_cancelled = true;
  const std::lock_guard once_all_have_ended(jobs_->running);
}

void Preparer::add(std::function<void()> job) {
  helper_threads().add([jobs = jobs_, job = std::move(job)] {
    const std::shared_lock lock(jobs->running);
    if (!jobs->are_cancelled) run_on_large_stack(job);
  });
}

void Preparer::begin(const Problem& problem, const Target& target) {
  // Keeps memory flat in a program whose sizes never repeat. The kernels stay in the device.
  constexpr size_t kMostPending = 256;
  if (pending_.size() >= kMostPending) {
    std::erase_if(pending_, [](const auto& entry) { return entry.second->is_done.load(); });
    if (pending_.size() >= kMostPending) return;
  }
  const auto pending = std::make_shared<Pending>();
  add([this, pending, problem, target] {
    try {
      pending->choice =
          choose_for_device(problem, target, *database_, device_, [&](const Plan& plan) {
            for (const Launch& launch : plan.launches) device_->kernel(spec_of(launch));
          });
    } catch (...) {
      pending->failure = std::current_exception();
    }
    pending->is_done = true;
  });
  pending_[problem] = pending;
}

std::optional<Choice> Preparer::take(const Problem& problem) {
  const auto found = pending_.find(problem);
  if (found == pending_.end()) return std::nullopt;
  if (!found->second->is_done) throw NotReady();
  const std::shared_ptr<Pending> pending = std::move(pending_.extract(found).mapped());
  if (pending->failure) std::rethrow_exception(pending->failure);
  return std::move(pending->choice);
}

void Preparer::compile(const KernelSpec& spec) {
  add([this, spec] { device_->kernel(spec); });
}

void Preparer::compile_neighbours(const Problem& problem, const Target& target) {
  constexpr size_t kMostLayers = 32;
  // In 16 bits a vector is most likely one token. In other types it is as likely a solver's.
  const std::optional<Problem> layer = layer_of(
      is_narrow(problem.result().type) ? problem.keys->with_vector_as_matrix(problem) : problem);
  if (!layer || layers_.size() == kMostLayers || !layers_.insert(*layer).second) return;
  add([this, layer = *layer, columns = problem.n(), target] {
    std::unordered_set<KernelSpec, KernelSpecHash> seen;
    for (const Problem& neighbour : neighbours_of(layer, columns)) {
      if (jobs_->are_cancelled || is_exiting()) return;
      for (const Launch& launch : choose(neighbour, target, *database_).plan.launches) {
        const auto [spec, is_new] = seen.insert(spec_of(launch));
        if (is_new && !device_->is_cached(*spec)) device_->compile_ahead(*spec);
      }
    }
  });
}

}  // namespace temper::impl
