#include "dispatch/queue.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "device/discovery.hpp"
#include "dispatch/race.hpp"
#include "os/large_stack.hpp"
#include "os/log.hpp"
#include "verify/first_use.hpp"

namespace temper::impl {
namespace {

/// Keeps memory flat in a program whose sizes never repeat.
constexpr size_t kMostCachedPlans = 4096;

}  // namespace

Queue::Queue(std::string_view device_selector) : Queue(open_device(device_selector)) {}

Queue::Queue(const std::shared_ptr<Device>& device, std::shared_ptr<Database> database)
    : Queue(DeviceStream{device, device->create_stream()}, std::move(database)) {}

Queue::Queue(DeviceStream stream, std::shared_ptr<Database> database)
    : Launcher(std::move(stream)), database_(std::move(database)) {}

void Queue::forget_stale_plans() {
  const uint64_t generation = database_->generation();
  if (generation == database_generation_ && target().scratch_limit == scratch_limit_) return;
  executables_.clear();
  database_generation_ = generation;
  scratch_limit_ = target().scratch_limit;
}

const Executable& Queue::executable_for(const Problem& problem) {
  forget_stale_plans();
  if (const auto found = executables_.find(problem); found != executables_.end()) {
    Chosen& chosen = found->second;
    if (chosen.uses_until_retry == 1) {
      retry(problem, chosen);
    } else if (chosen.uses_until_retry > 1) {
      --chosen.uses_until_retry;
    }
    return chosen.executable;
  }

  if (races_are_on()) {
    race_if_new(problem, *this);
    forget_stale_plans();
  }
  Chosen chosen = choose_for(problem);
  if (executables_.size() >= kMostCachedPlans) executables_.clear();
  return (executables_[problem] = std::move(chosen)).executable;
}

Choice Queue::choice_for(const Problem& problem) {
  Executable unused;
  return choose_and_load(problem, unused);
}

Choice Queue::choose_and_load(const Problem& problem, Executable& loaded) {
  const auto build = [&](const Config& config, const Plan& plan) {
    loaded = load_checked(problem, config, plan);
  };
  const auto spills = [&](const Plan& plan) {
    int64_t most = 0;
    for (const Launch& launch : plan.launches) {
      most = std::max(most, device()->spilled_bytes(spec_of(launch)));
    }
    return most;
  };
  const bool asks_driver = capabilities_of(target().device).reports_spills;
  return choose(problem, target(), *database_, build, asks_driver ? spills : SpillMeter());
}

Queue::Chosen Queue::choose_for(const Problem& problem) {
  Chosen chosen;
  Choice choice;
  run_on_large_stack([&] { choice = choose_and_load(problem, chosen.executable); });
  if (std::ranges::any_of(choice.refused, may_pass, &RefusedCandidate::kind)) {
    chosen.uses_until_retry = 1;
  }
  return chosen;
}

void Queue::retry(const Problem& problem, Chosen& stopgap) {
  // The failure may also last, so retries grow rare.
  stopgap.uses_until_retry = stopgap.uses_between_retries *= 8;
  try {
    Chosen chosen = choose_for(problem);
    if (chosen.uses_until_retry == 0) stopgap = std::move(chosen);
  } catch (const Error& error) {
    log::debug("the stopgap stays: {}", error.what());
  }
}

Executable Queue::load_checked(const Problem& problem, const Config& config, const Plan& plan) {
  require_self_checks(device(), plan);
  Executable executable = load(plan);
  if (const auto fault = fault_of(device(), target(), problem, config, plan)) {
    fail(ErrorKind::build_failed, "it failed its check: {}", *fault);
  }
  return executable;
}

}  // namespace temper::impl
