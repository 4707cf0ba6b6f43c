#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>

#include "problems/call.hpp"

namespace temper::impl {

/// Counts the problems that a program runs, and adds them to a workload file. Thread-safe, and safe
/// beside other processes that record to the same file. Trouble with the file is only a warning.
///
/// A thread of its own writes the counts every second, so that a program which is killed loses
/// little, and a call does not have to.
class Recorder {
 public:
  explicit Recorder(const std::string& path);
  ~Recorder();

  /// The process's recorder; null unless TEMPER_RECORD is set.
  static Recorder* shared();

  /// For a problem seen before, this allocates nothing.
  void note(const Problem& problem);

 private:
  void write_every_second();
  void write();
  void stop();

  std::string path_;
  std::mutex writing_;
  bool has_warned_ = false;

  std::mutex mutex_;  ///< Guards the next two.
  std::unordered_map<Problem, int64_t, ProblemHash> unwritten_;
  bool stopping_ = false;
  std::condition_variable stop_requested_;
  std::thread writer_;
};

/// Notes a call that has run, if TEMPER_RECORD is set and the call did anything.
void record(const Call& call);

}  // namespace temper::impl
