#include "compat/clblast/report.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "compat/clblast/log.hpp"
#include "compat/report.hpp"
#include "os/environment.hpp"
#include "os/lifetime.hpp"

namespace temper::clblast_face {
namespace {

struct Counts {
  std::string path;
  std::mutex mutex;
  std::map<std::tuple<std::string_view, Type, std::string>, int64_t> calls;
};

/// Never destroyed, because a program may call from its own destructors.
Counts& counts() {
  static auto* const instance = new Counts{.path = impl::environment_variable("TEMPER_REPORT")};
  return *instance;
}

std::string letters_of(Type type, bool is_reduction) {
  switch (type) {
    case Type::f32: return "S";
    case Type::f64: return "D";
    case Type::c32: return is_reduction ? "Sc" : "C";
    case Type::c64: return is_reduction ? "Dz" : "Z";
    default: return "H";
  }
}

std::string function_of(std::string_view name, Type type) {
  const size_t at = name.find_first_of("?#");
  return "CLBlast" + std::string(name).replace(at, 1, letters_of(type, name[at] == '#'));
}

void forget_counts_in_children() {
  impl::on_fork([] { counts().mutex.lock(); }, [] { counts().mutex.unlock(); },
                [] {
                  counts().calls.clear();
                  counts().mutex.unlock();
                });
}

void write_report() {
  compat::Report report;
  std::unique_lock lock(counts().mutex, std::try_to_lock);
  if (!lock && impl::have_other_threads_ended()) return;
  if (!lock) lock.lock();
  for (const auto& [key, calls] : counts().calls) {
    const auto& [name, type, device_id] = key;
    // A sub-device has no id.
    report.add(function_of(name, type), device_id.empty() ? "opencl" : device_id, calls);
  }
  report.append_to(counts().path, log_warning);
}

const impl::AtLoad prepare([] {
  forget_counts_in_children();
  impl::after_exit_handlers(write_report);
});

}  // namespace

void count_call(std::string_view name, Type type, const std::string& device_id) {
  Counts& all = counts();
  if (all.path.empty()) return;
  const std::lock_guard lock(all.mutex);
  ++all.calls[{name, type, device_id}];
}

}  // namespace temper::clblast_face
