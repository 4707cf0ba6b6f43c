#include "dispatch/queue.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "device/discovery.hpp"
#include "dispatch/race.hpp"
#include "os/large_stack.hpp"
#include "os/log.hpp"

namespace temper::impl {
namespace {

/// Keeps memory flat in a program whose sizes never repeat.
constexpr size_t kMostCachedPlans = 4096;

}  // namespace

Queue::Queue(std::string_view device_selector) : Queue(open_device(device_selector)) {}

Queue::Queue(const std::shared_ptr<Device>& device, std::shared_ptr<Database> database)
    : Queue(DeviceStream{device, device->create_stream()}, std::move(database)) {}

Queue::Queue(DeviceStream stream, std::shared_ptr<Database> database)
    : Launcher(std::move(stream)), database_(std::move(database)), preparer_(device(), database_) {}

void Queue::forget_stale_plans() {
  const uint64_t generation = database_->generation();
  if (generation == database_generation_ && target().scratch_limit == scratch_limit_) return;
  executables_.clear();
  answers_.clear();
  preparer_.forget_choices();
  database_generation_ = generation;
  scratch_limit_ = target().scratch_limit;
}

const Executable& Queue::executable_for(const Problem& problem, CallMode mode) {
  forget_stale_plans();
  if (const auto found = executables_.find(problem); found != executables_.end()) {
    Chosen& chosen = found->second;
    if (chosen.uses_until_retry == 1) {
      retry(problem, mode, chosen);
    } else if (chosen.uses_until_retry > 1) {
      --chosen.uses_until_retry;
    }
    return chosen.executable;
  }

  if (races_are_on() && mode == CallMode::waits && stream().capture() == 0) {
    race_if_new(problem, *this);
    forget_stale_plans();
  }
  Chosen chosen = choose_for(problem, mode);
  if (executables_.size() >= kMostCachedPlans) executables_.clear();
  return (executables_[problem] = std::move(chosen)).executable;
}

Choice Queue::choice_for(const Problem& problem) {
  forget_stale_plans();
  Executable unused;
  return choose_and_load(problem, unused);
}

Choice Queue::choose_and_load(const Problem& problem, Executable& loaded) {
  return choose_for_device(
      problem, target(), *database_, device(), [&](const Plan& plan) { loaded = load(plan); },
      &answers_);
}

Choice Queue::choose_in_mode(const Problem& problem, CallMode mode, Executable& loaded) {
  const bool waits = mode == CallMode::waits;
  if (std::optional<Choice> prepared = waits ? std::nullopt : preparer_.take(problem)) {
    loaded = load(prepared->plan);
    return std::move(*prepared);
  }
  if (!has_had_to_wait_ || !waits) {
    try {
      const WithoutWaiting impatient;
      return choose_and_load(problem, loaded);
    } catch (const NotReady&) {
      if (!waits) {
        preparer_.begin(problem, target());
        throw;
      }
      has_had_to_wait_ = true;
    }
  }
  if (compiles_ahead_ && device()->can_compile_ahead())
    preparer_.compile_neighbours(problem, target());
  return choose_and_load(problem, loaded);
}

Queue::Chosen Queue::choose_for(const Problem& problem, CallMode mode) {
  Chosen chosen;
  Choice choice;
  run_on_large_stack([&] { choice = choose_in_mode(problem, mode, chosen.executable); });
  if (std::ranges::any_of(choice.refused, may_pass, &RefusedCandidate::kind)) {
    chosen.uses_until_retry = 1;
  }
  return chosen;
}

void Queue::retry(const Problem& problem, CallMode mode, Chosen& stopgap) {
  // The failure may also last, so retries grow rare.
  stopgap.uses_until_retry = stopgap.uses_between_retries *= 8;
  try {
    Chosen chosen = choose_for(problem, mode);
    if (chosen.uses_until_retry == 0) stopgap = std::move(chosen);
  } catch (const Error& error) {
    log::debug("the stopgap stays: {}", error.what());
  } catch (const NotReady&) {
    log::debug("the stopgap stays while a better config is prepared");
  }
}

Executable Queue::load_checked(const Problem& problem, const Config& config, const Plan& plan) {
  Executable executable;
  require_right_results(problem, config, plan, target(), device(),
                        [&](const Plan& checked) { executable = load(checked); });
  return executable;
}

}  // namespace temper::impl
