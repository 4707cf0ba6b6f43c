#include "dispatch/self_check.hpp"

#include <map>
#include <mutex>
#include <string>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/settings.hpp"
#include "dispatch/trial.hpp"
#include "families/undocumented.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kPassed = "passed";

/// kPassed, or what went wrong.
std::string run(const std::shared_ptr<Device>& device, const SelfCheck& check) {
  Queue queue(device);
  Trial trial(queue, check.problem);
  try {
    const bool correct = trial.check(queue.prepare(check.problem, check.config)).correct;
    return std::string(correct ? kPassed : "the result was wrong");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::out_of_memory) throw;  // That says nothing about the driver.
    return error.what();
  }
}

std::string verdict_of(const std::shared_ptr<Device>& device, const SelfCheck& check) {
  static std::mutex mutex;
  static std::map<std::string, std::string> verdicts;
  const DeviceStrings& strings = device->info().strings;
  const std::string key =
      fmt::format("self-check\n{}\n{}\n{}\n{}\n{}", check.feature, TEMPER_VERSION, strings.platform,
                  strings.name, strings.driver_version);
  const std::lock_guard lock(mutex);
  if (const auto known = verdicts.find(key); known != verdicts.end()) return known->second;

  const BinaryCache cache(Settings::from_environment().cache_dir);
  std::optional<std::string> verdict = cache.find(key);
  if (!verdict) {
    verdict = run(device, check);
    cache.store(key, *verdict);
  }
  log::debug("self-check of {}: {}", check.feature, *verdict);
  return verdicts[key] = *verdict;
}

}  // namespace

void require_self_checks(const std::shared_ptr<Device>& device, const Plan& plan) {
  for (const SelfCheck& check : self_checks_for(plan, device->info())) {
    const std::string verdict = verdict_of(device, check);
    if (verdict != kPassed) {
      fail(ErrorKind::unsupported, "it needs {}, whose self-check failed: {}", check.feature,
           verdict);
    }
  }
}

}  // namespace temper::impl
