#include "faults/drivers/injector.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace temper::testing {
namespace {

struct Script {
  Fault fault = Fault::none;
  DriverCall target;
  bool has_struck = false;
  std::string cause;
  std::map<std::string, int> counts;
  std::optional<std::vector<DriverCall>> trace;
};

// Without a script, calls take no lock: it would hide races from the thread sanitizer.
std::atomic<bool> has_script = false;
std::mutex mutex;
Script script;

Script replace_script(Script next) {
  const std::lock_guard lock(mutex);
  has_script = next.fault != Fault::none || next.trace;
  return std::exchange(script, std::move(next));
}

}  // namespace

std::vector<DriverCall> calls_made_by(const std::function<void()>& action) {
  replace_script({.trace = std::vector<DriverCall>()});
  action();
  return *replace_script({}).trace;
}

Injection::Injection(Fault fault, const DriverCall& call) {
  replace_script({.fault = fault, .target = call});
}

Injection::~Injection() { replace_script({}); }

bool Injection::has_struck() const {
  const std::lock_guard lock(mutex);
  return script.has_struck;
}

std::string Injection::cause() const {
  const std::lock_guard lock(mutex);
  return script.cause;
}

Fault fault_for(std::string_view function) {
  if (!has_script.load(std::memory_order_relaxed)) return Fault::none;
  const std::lock_guard lock(mutex);
  const int earlier_calls = script.counts[std::string(function)]++;
  if (script.trace) {
    script.trace->push_back({std::string(function), earlier_calls});
  }
  const int earlier_calls_of_any = script.counts[""]++;
  const DriverCall& target = script.target;
  const bool is_target = target.function.empty()
                             ? earlier_calls_of_any == target.earlier_calls
                             : function == target.function && earlier_calls == target.earlier_calls;
  script.has_struck = script.has_struck || is_target;
  const bool lasts = script.has_struck && script.fault == Fault::lost_device;
  return is_target || lasts ? script.fault : Fault::none;
}

void state_cause(std::string_view cause) {
  const std::lock_guard lock(mutex);
  script.cause = cause;
}

}  // namespace temper::testing
