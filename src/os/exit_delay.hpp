#pragma once

// Drivers compile within the process, and crash if `exit` destroys their compiler's statics
// meanwhile. So exit waits for the compiler, and from then on Temper does not start it.
namespace temper::impl {

enum class CompilerJob {
  build,
  launch,  ///< PoCL compiles a kernel again as it first runs it, on a thread of its own.
};

/// Exit calls this itself.
void begin_exit();
bool is_exiting();

/// Once for each ExitDelay that was handed over, on any thread.
void allow_exit(CompilerJob job) noexcept;

/// For a job that ends with a scope, unless it is handed over to a driver's thread.
class ExitDelay {
 public:
  /// Fails with ErrorKind::driver once the process is exiting.
  explicit ExitDelay(CompilerJob job);
  ~ExitDelay() {
    if (!is_handed_over_) allow_exit(job_);
  }
  ExitDelay(ExitDelay&&) = delete;

  void hand_over() { is_handed_over_ = true; }

 private:
  static constexpr const char* kTooLate =
      "the process is exiting, so the driver cannot prepare a new kernel";

  CompilerJob job_;
  bool is_handed_over_ = false;
};

}  // namespace temper::impl
