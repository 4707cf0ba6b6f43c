#include "core/arithmetic.hpp"
#include "routines/lapack/steps.hpp"

namespace temper::impl {
namespace {

using namespace lapack;

constexpr int64_t padded(int64_t rows) { return round_up(rows, 8); }

/// Of the workspace, for a block of reflectors and so many columns of its product with a matrix.
int64_t elements_for(int64_t rows, int64_t width, int64_t cols) {
  return padded(rows) * width + padded(width) * (width + 1 + cols);
}

/// Reflectors as one operator, I - V inverse(S) V'. S has the inverses of tau on its diagonal and
/// the products of V's columns above it, so unlike LAPACK's T it takes no recurrence to form.
class BlockReflector {
 public:
  /// Each matrix of the batch has `share` elements of the workspace.
  BlockReflector(const View& a, const View& tau, int64_t batch, int64_t share, Steps& steps)
      : steps_(steps), free_(Workspace(steps.scratch()).matrix(a.type, 1, 1)), room_(share) {
    free_.batch = batch;
    free_.batch_stride = share;
    v_ = take(a.rows, a.cols);
    s_ = take(a.cols, a.cols);
    const View inverses = take(a.cols, 1);
    steps.emit(routine<"unpack_v">(), {a, tau, v_, inverses});
    steps.emit(routine<"gemm">(), {1.0, adjoint(v_), v_, 0.0, s_});
    steps.emit(routine<"copy">(), {inverses, diagonal_of(s_)});
  }

  void apply(const View& c, bool as_adjoint) const {
    const View s = as_adjoint ? adjoint(upper_triangle(s_)) : upper_triangle(s_);
    const int64_t most = room_ / padded(s_.rows);
    for_each_range(c.cols, most > 256 && most < c.cols ? most / 256 * 256 : most, [&](Range cols) {
      const View part = cols_of(c, cols), w = free_matrix(s_.rows, cols.count);
      steps_.emit(routine<"gemm">(), {1.0, adjoint(v_), part, 0.0, w});
      solve_with(s, w, steps_);
      steps_.emit(routine<"gemm">(), {-1.0, v_, w, 1.0, part});
    });
  }

 private:
  View free_matrix(int64_t rows, int64_t cols) const {
    View matrix = free_;
    matrix.rows = rows;
    matrix.cols = cols;
    matrix.col_stride = padded(rows);
    return matrix;
  }

  View take(int64_t rows, int64_t cols) {
    const View matrix = free_matrix(rows, cols);
    free_.offset += padded(rows) * cols;
    room_ -= padded(rows) * cols;
    return matrix;
  }

  Steps& steps_;
  View free_, v_, s_;
  int64_t room_;
};

/// The steps for some matrices of a batch, whose reflectors are taken `width` at a time.
struct Blocked {
  BlockReflector block(const View& a, const View& tau, Range cols) const {
    return {block_of(a, {cols.first, a.rows - cols.first}, cols), rows_of(tau, cols), batch, share,
            steps};
  }

  void factor(const View& a, const View& tau, int64_t block_width) const {
    if (a.cols <= kPanelWidth) return steps.emit(routine<"geqr2">(), {a, tau});
    for_each_range(tau.rows, block_width, [&](Range cols) {
      const Range rows = {cols.first, a.rows - cols.first};
      const int64_t next = cols.first + cols.count;
      factor(block_of(a, rows, cols), rows_of(tau, cols), kPanelWidth);
      if (next < a.cols) block(a, tau, cols).apply(block_of(a, rows, {next, a.cols - next}), true);
    });
  }

  template <typename Visit>
  void for_each_block(int64_t count, bool forwards, const Visit& visit) const {
    for_each_range(count, width, [&](Range cols) {
      const int64_t first = (count - 1) / width * width - cols.first;
      visit(forwards ? cols : Range{first, std::min(width, count - first)});
    });
  }

  void apply_q(const View& a, const View& tau, const View& c, bool as_adjoint) const {
    for_each_block(tau.rows, as_adjoint, [&](Range cols) {
      block(a, tau, cols).apply(rows_of(c, {cols.first, c.rows - cols.first}), as_adjoint);
    });
  }

  void fill(const View& view, double value) const {
    static const Formula the_value = scalar(0);
    Call call = steps.call_of(routine<"omatcopy">(), {value, view, view});
    std::get<Map>(call.problem.kind).outputs[0].formula = the_value;
    steps.emit(call);
  }

  void set_to_identity(const View& a, Range cols) const {
    fill(cols_of(a, cols), 0);
    fill(diagonal_of(block_of(a, cols, cols)), 1);
  }

  void form_q(const View& a, const View& tau) const {
    set_to_identity(a, {tau.rows, a.cols - tau.rows});
    for_each_block(tau.rows, /*forwards=*/false, [&](Range cols) {
      const BlockReflector reflector = block(a, tau, cols);
      set_to_identity(a, cols);
      reflector.apply(
          block_of(a, {cols.first, a.rows - cols.first}, {cols.first, a.cols - cols.first}), false);
    });
  }

  Steps& steps;
  int64_t width, batch, share;
};

}  // namespace

void qr_steps(const Call& call, Steps& steps) {
  using enum Factorization::Job;
  const Factorization& slots = *call.problem.as<Factorization>();
  const View &a = call.arguments[slots.a], &tau = call.arguments[slots.tau];
  if (slots.factors() && (a.cols <= kPanelWidth || is_batch_of_small(a))) {
    return steps.emit(routine<"geqr2">(), {a, tau});
  }
  // A block takes at most three quarters of the room, unless it is a single reflector.
  const int64_t room = Workspace(steps.scratch()).elements(a.type) / 8 * 8;
  int64_t width = tau.rows >= 4096 ? 256 : 128;
  while (width > 1 && (width / 2 >= tau.rows || elements_for(a.rows, width, 1) > room / 4 * 3))
    width /= 2;
  if (elements_for(a.rows, width, 1) > room)
    lack_workspace(elements_for(a.rows, 1, 1), a.type, steps);
  const int64_t share = std::min(elements_for(a.rows, width, call.problem.n()), room);

  steps.uses_workspace = true;
  for_each_range(call.problem.batch(), room / share, [&](Range matrices) {
    const Arguments own = slice_of(call, matrices.first, matrices.count).arguments;
    const Blocked blocked = {steps, width, matrices.count, share};
    if (slots.job == factor) blocked.factor(own[slots.a], own[slots.tau], width);
    if (slots.job == form_q) blocked.form_q(own[slots.a], own[slots.tau]);
    if (slots.job == apply_q)
      blocked.apply_q(own[slots.a], own[slots.tau], own[slots.b], slots.adjoint);
  });
}

}  // namespace temper::impl
