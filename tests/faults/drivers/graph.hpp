#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace temper::testing {

/// A graph of the stand-in for CUDA. It captures a stream from its construction until `end`, and
/// lets go of its objects with its destruction. One captures at a time.
struct StandInGraph {
  explicit StandInGraph(const void* captured);
  ~StandInGraph() { end(); }
  StandInGraph(StandInGraph&&) = delete;

  void end();

  /// Null if the stream is not being captured.
  static StandInGraph* of(const void* stream);
  static bool is_any_capturing();

  const void* stream;
  uint64_t id;
  std::vector<std::shared_ptr<void>> objects;
};

}  // namespace temper::testing
