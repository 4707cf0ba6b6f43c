#include "os/background.hpp"

#include <algorithm>
#include <system_error>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/exit_delay.hpp"
#include "os/log.hpp"
#include "os/settings.hpp"
#include "os/signals.hpp"

namespace temper::impl {
namespace {

thread_local bool is_in_background = false;

}  // namespace

void BackgroundThreads::add(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  if (threads_ < most_threads_) {
    try {
      start_thread_without_signals([this] { work(); }).detach();
      ++threads_;
    } catch (const std::system_error& error) {
      if (threads_ == 0) fail(ErrorKind::out_of_memory, "cannot start a thread: {}", error.what());
    }
  }
  jobs_.push_back(std::move(job));
}

void BackgroundThreads::work() {
  is_in_background = true;
  if (priority_ == Priority::low) native::lower_thread_priority();
  std::unique_lock lock(mutex_);
  while (!jobs_.empty() && !is_exiting()) {
    try {
      const ExitDelay delay(CompilerJob::build);
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    } catch (const std::exception& error) {
      log::debug("a background job failed: {}", error.what());
    }
    if (!lock) lock.lock();
  }
  --threads_;
}

BackgroundThreads& helper_threads() {
  // A check takes device memory, so only a few run at once.
  static auto& threads = *new BackgroundThreads(std::clamp<int64_t>(spare_cores(), 1, 6),
                                                BackgroundThreads::Priority::normal);
  return threads;
}

bool is_background_thread() { return is_in_background; }

int64_t spare_cores() {
  static const int64_t cores = [] {
    constexpr int64_t kMost = 16;  // Each compile takes some 100 MB.
    const int64_t usual = std::min(native::granted_cores() - 1, kMost);
    const std::string text = Settings::from_environment().compile_threads;
    if (text.empty()) return usual;
    if (const auto value = parse_number<uint8_t>(text)) return int64_t{*value};
    log::warn("TEMPER_COMPILE_THREADS is '{}', not a number from 0 to 255; using {}", text, usual);
    return usual;
  }();
  return cores;
}

}  // namespace temper::impl
