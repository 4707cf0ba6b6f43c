#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "database/database.hpp"
#include "device/device.hpp"
#include "dispatch/choose.hpp"

namespace temper::impl {

/// Gets one queue's kernels ready on other threads. Use it under the queue's lock.
class Preparer {
 public:
  Preparer(std::shared_ptr<Device> device, std::shared_ptr<Database> database);
  Preparer(Preparer&&) = delete;

  /// Waits for its jobs that are running, since the caller may destroy their context next.
  ~Preparer();

  /// Begins to choose, build and check the problem's plan.
  void begin(const Problem& problem, const Target& target);

  /// What `begin` came to, once; nothing if it was not called. Throws NotReady while that is under
  /// way, and else whatever it failed with.
  std::optional<Choice> take(const Problem& problem);

  void forget_choices() { pending_.clear(); }

  void compile(const KernelSpec& spec);

  /// Compiles what products with the same left factor and other counts of columns would need.
  void compile_neighbours(const Problem& problem, const Target& target);

 private:
  struct Jobs;
  struct Pending;

  void add(std::function<void()> job);

  std::shared_ptr<Device> device_;
  std::shared_ptr<Database> database_;
  std::shared_ptr<Jobs> jobs_;
  std::unordered_map<Problem, std::shared_ptr<Pending>, ProblemHash> pending_;
  std::unordered_set<Problem, ProblemHash> layers_;  ///< Whose neighbours have been compiled.
};

}  // namespace temper::impl
