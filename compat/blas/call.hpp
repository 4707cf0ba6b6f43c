#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <optional>

#include "compat/blas/arguments.hpp"
#include "compat/blas/device.hpp"
#include "compat/blas/entry.hpp"
#include "compat/blas/forecast.hpp"

namespace temper::system_blas {

/// One call of an exported function. A routine describes its operands to it, and then asks it to
/// run. If it does not, because its sizes are empty, there is nothing to do.
class BlasCall {
 public:
  /// A rehearsal only finds out whether the call is valid, and how large it is.
  enum class Purpose { rehearse, perform };

  BlasCall(Entry& entry, Purpose purpose) : entry_(entry), purpose_(purpose) {}
  BlasCall(const BlasCall&) = delete;
  BlasCall& operator=(const BlasCall&) = delete;
  ~BlasCall() {
    if (trial_) end_trial();
  }

  const Entry& entry() const { return entry_; }
  Type type() const { return entry_.type; }
  bool is_fortran() const { return entry_.is_fortran; }

  // Arguments

  /// Of the arguments that break a rule, the first is the one reported.
  void require(bool holds, Position position) {
    if (!holds && (invalid_ == 0 || position < invalid_)) invalid_ = position;
  }
  void set_row_major(bool by_rows) { by_rows_ = by_rows; }

  Operand vector(Input data, int64_t size, int64_t step) const {
    const int64_t first = step < 0 && size > 0 ? (1 - size) * step : 0;
    return {.data = bytes(data) + first * size_of(type()),
            .rows = size,
            .step = step,
            .type = type(),
            .form = Form::vector};
  }

  static Operand numbers(Input data, Type type, int64_t count = 1) {
    return {.data = bytes(data), .rows = count, .type = type, .form = Form::numbers};
  }

  Operand matrix(Input data, int64_t rows, int64_t cols, Lead lead) {
    return in_lines(data, rows, cols, lead, by_rows_ ? cols : rows);
  }

  /// One that is rows x cols after `op`.
  Operand matrix(Transpose op, Input data, int64_t rows, int64_t cols, Lead lead) {
    return compat::matrix_after(op, rows, cols, [&](int64_t height, int64_t width) {
      return matrix(data, height, width, lead);
    });
  }

  Operand banded(Input data, int64_t rows, int64_t cols, int32_t below, int32_t above, Lead lead) {
    Operand band = in_lines(data, rows, cols, lead, int64_t{below} + above + 1);
    band.storage = Storage::banded;
    band.sub_diagonals = below;
    band.super_diagonals = above;
    return band;
  }

  Operand packed(Input data, Size order) {
    require(order * order < kMostElements, order.position);
    return {.data = bytes(data),
            .rows = order,
            .cols = order,
            .type = type(),
            .storage = Storage::packed,
            .by_rows = by_rows_};
  }

  /// Room for the value that the function returns; zero at first.
  Output result() { return &result_; }

  // Running

  /// Only level 3 says this. Elsewhere a copy of the operands takes as long as the routine itself.
  void set_work(int64_t m, int64_t n, int64_t k, double multiply_adds_per_term = 1) {
    const double flops_per_term = (is_complex(type()) ? 4 : 1) * (is_double(type()) ? 2 : 1);
    work_.extents = {m, n, k};
    work_.flops = static_cast<double>(m * n) * static_cast<double>(k) * multiply_adds_per_term *
                  flops_per_term;
  }

  /// After set_work, for a factorisation. See Work.
  void set_panels(int64_t columns, double host_efficiency) {
    work_.columns = columns;
    work_.host_efficiency = host_efficiency;
  }

  /// Has `enqueue(queue, views...)` run on copies of the operands, or leaves the call to the host.
  template <typename Enqueue, typename... Operands>
  void run(const Enqueue& enqueue, const Operands&... operands) {
    if (!may_run()) return;
    offload(std::array{operands...}, [&](Queue& queue, std::span<const View> views) {
      [&]<size_t... kIndex>(std::index_sequence<kIndex...>) { enqueue(queue, views[kIndex]...); }
      (std::index_sequence_for<Operands...>());
    });
  }

  bool may_run() const {
    // Apart, because GCC would merge the two tests into one, and no longer see through it.
    if (purpose_ == Purpose::rehearse) return false;
    return invalid_ == 0;
  }

  /// Like `run`, for a job that makes its own copies; only if `may_run`. The job may throw if it
  /// has changed no output, or if the routine then completes the call.
  void offload(std::span<const Operand> operands, const std::function<void(Device&)>& job);

  /// Returns false if there is no host BLAS with this function.
  bool leave_to_host();
  void mark_complete() { is_for_host_ = false; }

  /// For a routine that older libraries lack. If the call is then left to a host BLAS without the
  /// function, the routine must complete it with others.
  void allow_any_host() { allows_any_host_ = true; }
  bool has_host_function() const { return entry_.host != nullptr; }

  // The outcome

  /// Zero if all arguments are valid.
  Position invalid_argument() const { return invalid_; }
  bool is_small() const { return work_.flops <= Forecast::kFewestFlops; }
  bool is_for_host() const { return is_for_host_; }

 private:
  /// More than any address space holds, and few enough that no count of bytes overflows.
  static constexpr int64_t kMostElements = int64_t{1} << 55;

  static std::byte* bytes(Input data) { return static_cast<std::byte*>(const_cast<void*>(data)); }

  Operand in_lines(Input data, int64_t rows, int64_t cols, Lead lead, int64_t line_length) {
    const int64_t lines = by_rows_ ? rows : cols;
    require(lead.value >= std::max<int64_t>(line_length, 1) &&
                (line_length == 0 || lead.value * lines < kMostElements),
            lead.position);
    return {.data = bytes(data),
            .rows = rows,
            .cols = cols,
            .lead = lead.value,
            .type = type(),
            .by_rows = by_rows_};
  }

  void offload(std::span<const Operand> operands, const Routine& routine);
  bool has_host();
  Forecast& forecast() const;
  void forward_small_calls();
  bool tries_device(const std::function<void(Device&)>& job);
  std::unique_lock<std::mutex> claim_device_if_it_wins();
  void explain_fallback(temper_status status, const char* reason);
  void end_trial() noexcept;

  /// A call that is being timed for the forecast.
  struct Trial {
    Place place;
    bool device_is_cpu = false;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  };

  Entry& entry_;
  Purpose purpose_;
  Position invalid_ = 0;
  bool by_rows_ = false;
  bool is_for_host_ = false;
  bool allows_any_host_ = false;
  Number result_;
  Work work_;
  std::optional<Trial> trial_;
};

}  // namespace temper::system_blas
