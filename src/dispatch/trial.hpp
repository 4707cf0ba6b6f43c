#pragma once

#include <functional>
#include <vector>

#include "core/problem.hpp"
#include "core/view.hpp"
#include "dispatch/pattern.hpp"
#include "dispatch/queue.hpp"

namespace temper::impl {

struct Verdict {
  bool correct = false;  ///< Every element is within its bound on rounding error.
  double error = 0;      ///< The largest error of an element, over the root mean square of all.
};

/// Operands for one problem, filled with seeded random values, and the result that they must give
/// with alpha 1 and beta 0.
///
/// The values repeat with prime periods. So the host can work out every element of the result in
/// high precision from a small table, and only tables cross to the device, whatever the size.
class Trial {
 public:
  /// The problem is not empty, has strides that are not negative, and takes no tables.
  Trial(Queue& queue, const Problem& problem);

  const Problem& problem() const { return problem_; }
  const View& a() const { return a_; }
  const View& b() const { return b_; }
  const View& c() const { return c_; }
  Bindings bindings() const;

  /// Poisons c, calls `run`, and checks every element of c. `run` computes the result into c, in
  /// order with the queue or else to completion.
  Verdict check(const std::function<void()>& run);
  Verdict check(const Executable& executable);

 private:
  /// A Pattern on the device.
  struct Table {
    Layout layout;
    void* memory = nullptr;
  };

  View allocate(const Operand& operand);
  Table upload(const Pattern& pattern, DType type);
  void fill(const View& matrices, const Table& table);
  void launch(std::string_view kernel, const View& matrices, const Table& table,
              const Bindings& bindings);

  Queue& queue_;
  Problem problem_;
  std::vector<Buffer> buffers_;
  View a_, b_, c_;
  Table poison_;
  Table expected_;  ///< Each element is a value and its tolerance.
  Memory report_;
  int64_t groups_;
  int64_t group_size_;
  double typical_magnitude_ = 0;
};

}  // namespace temper::impl
