#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/plan.hpp"
#include "core/problem.hpp"
#include "database/database.hpp"
#include "device/device.hpp"
#include "families/family.hpp"

namespace temper::impl {

/// A plan with its kernels loaded.
struct Executable {
  Plan plan;
  std::vector<const Kernel*> kernels;  ///< One for each launch.
  DType scalar_type = DType::f32;      ///< What the kernels take alpha and beta as.
};

/// A stream with its scratch memory and its cache of plans. Threads share one by holding `lock()`
/// from the first to the last thing that a call enqueues.
class Queue {
 public:
  static constexpr int kTableCount = 3;
  static constexpr int64_t kTableBytes = 384 * kKiB;

  /// A new stream on the device that open_device finds.
  explicit Queue(std::string_view device_selector = {});
  explicit Queue(const std::shared_ptr<Device>& device,
                 std::shared_ptr<Database> database = Database::shared());
  explicit Queue(DeviceStream stream, std::shared_ptr<Database> database = Database::shared());

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  const std::shared_ptr<Device>& device() const { return device_; }
  Stream& stream() const { return *stream_; }
  Database& database() const { return *database_; }
  const Target& target() const { return target_; }

  /// Plans that need more scratch memory than this are refused from now on.
  void set_scratch_limit(int64_t bytes);
  int64_t scratch_bytes() const { return scratch_ ? scratch_->memory().bytes : 0; }

  /// All of it, as large as the limit.
  Memory scratch();

  /// What the database chooses for the problem, ready to launch. Valid until the next call.
  /// For a problem seen before, this allocates nothing, unless it now replaces a stopgap.
  const Executable& executable_for(const Problem& problem);

  /// The problem with one given config. A refusal fails with ErrorKind::unsupported.
  Executable prepare(const Problem& problem, const Config& config);

  /// Loads a plan's kernels.
  Executable load(Plan plan, DType scalar_type);

  /// The same, but fails unless they give right results on this driver.
  Executable load_checked(const Problem& problem, const Config& config, const Plan& plan);

  void launch(const Executable& executable, const Bindings& bindings);

  /// Enqueues a copy of a call's host array to one of the queue's tables, and returns its handle.
  void* upload_table(int table, std::span<const std::byte> bytes);

 private:
  struct Chosen {
    Executable executable;
    /// Positive for a stopgap: a better config met a failure that may pass.
    int64_t uses_until_retry = 0;
    int64_t uses_between_retries = 1;
  };

  Chosen choose_for(const Problem& problem);
  void retry(const Problem& problem, Chosen& stopgap);
  void forget_stale_plans();

  std::mutex mutex_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<Database> database_;
  Target target_;
  std::optional<Buffer> scratch_;
  std::array<std::optional<Buffer>, kTableCount> tables_;
  std::unique_ptr<Stream> stream_;
  std::unordered_map<Problem, Chosen, ProblemHash> executables_;
  uint64_t database_generation_ = 0;
  std::vector<int64_t> repeated_sizes_;
};

}  // namespace temper::impl
