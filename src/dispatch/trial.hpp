#pragma once

#include <functional>
#include <vector>

#include "core/problem.hpp"
#include "core/view.hpp"
#include "dispatch/expectation.hpp"
#include "dispatch/queue.hpp"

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
  /// The problem is not empty, and has strides that are not negative.
  Trial(Queue& queue, const Problem& problem);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  const Problem& problem() const { return problem_; }
  const View& a() const { return a_; }
  const View& b() const { return b_; }
  const View& c() const { return c_; }
  const Scalar& alpha() const { return alpha_; }
  const Scalar& beta() const { return beta_; }
  Bindings bindings() const;

  /// Restores or poisons what the call writes, calls `run`, and checks every element of the result.
  /// `run` works in order with the queue, or else to completion.
  Verdict check(const std::function<void()>& run);

  /// The same with each set of scalars that takes another path through a kernel.
  Verdict check_each_store(const std::function<void(const Bindings&)>& call);
  Verdict check(const Executable& executable);

  /// For a verdict that is kept. A driver can lose a launch without a word, so a wrong result
  /// counts only if it comes again. Otherwise this fails with ErrorKind::driver.
  Verdict check_beyond_doubt(const Executable& executable);

 private:
  /// A Pattern on the device, and the elements that it repeats over.
  struct Cover {
    View matrices;
    Layout table;
    void* memory = nullptr;
    double typical_magnitude = 0;  ///< Of expected values.
  };

  /// An Outcome on the device.
  struct Run {
    Number alpha, beta;
    std::vector<Cover> resets;
    std::vector<Cover> results;  ///< Each element of a table is a value and its tolerance.
  };

  void add_run(const Outcome& outcome);
  void check(const Run& run, const std::function<void()>& call, Verdict& verdict);
  View allocate(const Operand& operand);
  template <typename Element>
  Memory upload(std::span<Element> elements);
  Cover upload(const View& matrices, const Pattern& pattern, DType type);
  /// Poison first, wherever the contents leave memory undefined.
  void append_fills(const View& view, const Contents& contents, std::vector<Cover>& fills);
  Cover expect(const View& view, const Expected& expected);
  void fill(const std::vector<Cover>& fills);
  void launch(std::string_view kernel, const Cover& cover, const Bindings& bindings);

  Queue& queue_;
  Problem problem_;
  std::vector<Buffer> buffers_;
  View a_, b_, c_, alpha_in_memory_, beta_in_memory_;
  Scalar alpha_, beta_;
  std::vector<Run> runs_;  ///< The first is the one that is timed.
  Memory batch_offsets_;
  Memory report_;
  int64_t groups_;
  int64_t group_size_;
};

}  // namespace temper::impl
