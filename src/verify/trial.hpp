#pragma once

#include <functional>
#include <vector>

#include "device/arena.hpp"
#include "launch/launcher.hpp"
#include "verify/reference.hpp"

namespace temper::impl {

struct Verdict {
  bool correct = false;  ///< Every element is within its bound on rounding error.
  double error = 0;      ///< The largest error of an element, over the root mean square of all.
};

/// Operands for one problem, filled with seeded random values, and the result that they must give.
///
/// The values repeat with prime periods. So the host can work out every element of the result in
/// high precision from a small table, and only tables cross to the device, whatever the size.
class Trial {
 public:
  /// The result is not empty, and no two elements of an operand are the same.
  /// Their memory comes from `shared`, if that is given.
  Trial(Launcher& launcher, const Problem& problem, Arena* shared = nullptr);
  Trial(Trial&&) = delete;

  const Problem& problem() const { return problem_; }
  /// With the scalars to time it with.
  const Arguments& arguments() const { return turn_ > 0 ? rotated_ : runs_.front().arguments; }
  const View& result() const { return arguments()[problem_.outputs()[0]]; }
  int64_t bytes() const;

  /// Copies the operands until all copies take so many bytes, to be more than a cache holds.
  void replicate(int64_t total_bytes);
  /// Moves `arguments` on to the next copy, if there is one. A check goes back to the first.
  void rotate();

  /// Restores or poisons what the call writes, calls `run`, and checks every element of the result.
  /// `run` works in order with the launcher's stream, or else to completion.
  Verdict check(const std::function<void()>& run);

  /// The same with each set of scalars that takes another path through a kernel.
  Verdict check_each_store(const std::function<void(const Arguments&)>& call);
  Verdict check(const Executable& executable);

  /// For a verdict that is kept. A driver can lose a launch without a word, so a wrong result
  /// counts only if it comes again. Otherwise this fails with ErrorKind::driver.
  Verdict check_beyond_doubt(const Executable& executable);

 private:
  /// A table on the device, and the elements that it repeats over.
  struct Tiling {
    View matrices;
    View table;
    double typical_magnitude = 0;  ///< Of expected values.
  };

  /// One set of scalars on the device.
  struct Run {
    Arguments arguments;
    std::vector<std::vector<Number>> per_matrix;
    std::vector<Tiling> resets;
    std::vector<Tiling> results;  ///< Each element of a table is a value and its tolerance.
  };

  View allocate(const Operand& operand);
  void add_run(const Scalars& scalars);
  void check(const Run& run, const std::function<void()>& call, Verdict& verdict);
  Tiling upload(const View& matrices, const Pattern& pattern, DType type);
  /// Poison first, wherever the contents leave memory undefined.
  void append_fills(const View& view, const Contents& contents, std::vector<Tiling>& fills);
  Tiling expect(const View& view, const Repeating<Bounded>& expected);
  void launch(std::string_view kernel, const Tiling& tiling);

  Launcher& launcher_;
  Problem problem_;
  Reference reference_;
  Arena own_arena_;
  Arena& arena_;
  std::vector<std::vector<int64_t>> batch_offsets_;
  Arguments arguments_;    ///< Without the values of scalars.
  std::vector<Run> runs_;  ///< The first is the one that is timed; others are made when needed.
  std::vector<View> replicas_;  ///< By slot. Each column is a copy of its buffer.
  int64_t copies_ = 1, turn_ = 0;
  Arguments rotated_;
  View reports_;
  int64_t groups_;
  int64_t group_size_;
};

}  // namespace temper::impl
