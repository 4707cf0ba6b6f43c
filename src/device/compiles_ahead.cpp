#include "device/compiles_ahead.hpp"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>

#include "os/background.hpp"

namespace temper::impl {
namespace {

/// A language model needs about 40 kernels for all its counts of tokens.
constexpr int kMostCompiles = 160;
constexpr std::chrono::seconds kLongestWait(2);

enum class State { waiting, running, over };

struct Compiles {
  BackgroundThreads threads{spare_cores(), BackgroundThreads::Priority::low};
  std::mutex mutex;
  std::condition_variable has_ended;
  std::map<std::string, State> states;
  int scheduled = 0;
};

Compiles& compiles() {
  static auto& all = *new Compiles;
  return all;
}

void run_unless_claimed(State& state, const std::function<void()>& compile) {
  Compiles& all = compiles();
  std::unique_lock lock(all.mutex);
  if (state != State::waiting) return;
  state = State::running;
  lock.unlock();
  const auto end = [&](State* ended) {
    lock.lock();
    *ended = State::over;
    all.has_ended.notify_all();
  };
  const std::unique_ptr<State, decltype(end)> ends_even_if_it_fails(&state, end);
  compile();
}

}  // namespace

void schedule_compile(const std::string& key, std::function<void()> compile) {
  Compiles& all = compiles();
  const std::lock_guard lock(all.mutex);
  if (all.scheduled == kMostCompiles || all.states.contains(key)) return;
  ++all.scheduled;
  all.threads.add([&state = all.states[key], compile = std::move(compile)] {
    run_unless_claimed(state, compile);
  });
}

bool claim_compile(const std::string& key) {
  Compiles& all = compiles();
  std::unique_lock lock(all.mutex);
  State& state = all.states[key];
  if (state == State::waiting) {
    state = State::over;
    return false;
  }
  return all.has_ended.wait_for(lock, kLongestWait, [&] { return state == State::over; });
}

}  // namespace temper::impl
