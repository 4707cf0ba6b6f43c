#include "compat/common/report.hpp"

#include <map>
#include <mutex>
#include <string>

#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/log.hpp"

namespace temper::compat {
namespace {

struct Counts {
  std::string path;
  std::mutex mutex;
  std::map<std::string, std::map<std::string, int64_t, std::less<>>, std::less<>> by_place;
};

/// Never destroyed, because a program may call from its own destructors.
Counts& counts() {
  static auto* const instance = new Counts{.path = impl::environment_variable("TEMPER_REPORT")};
  return *instance;
}

/// Allocates only for a new key.
template <typename Map>
auto& value_at(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

void write_report() try {
  std::unique_lock lock(counts().mutex, std::try_to_lock);
  if (!lock && impl::have_other_threads_ended()) return;
  if (!lock) lock.lock();
  std::string lines;
  for (const auto& [place, functions] : counts().by_place) {
    for (const auto& [function, calls] : functions) {
      lines += fmt::format("{} {} {}\n", function, place, calls);
    }
  }
  // In one write, since many processes may share the file.
  if (!lines.empty()) impl::File::open(counts().path, impl::OpenMode::append_to_any).write(lines);
} catch (const std::exception& error) {
  impl::log::warn("the report is lost: {}", error.what());
}

const impl::AtLoad prepare([] {
  impl::on_fork([] { counts().mutex.lock(); }, [] { counts().mutex.unlock(); },
                [] {
                  counts().by_place.clear();
                  counts().mutex.unlock();
                });
  impl::after_exit_handlers(write_report);
});

}  // namespace

bool is_reporting() { return !counts().path.empty(); }

void count_call(std::string_view function, std::string_view place) {
  if (!is_reporting()) return;
  const std::lock_guard lock(counts().mutex);
  ++value_at(value_at(counts().by_place, place), function);
}

}  // namespace temper::compat
