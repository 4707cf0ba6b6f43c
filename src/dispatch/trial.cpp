#include "dispatch/trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "core/error.hpp"
#include "families/hardware/streaming.hpp"

namespace temper::impl {
namespace {

/// What one work-item of trial_compare.cl found.
struct Report {
  float worst_error;
  float wrong_elements;
};

Address address_of(const View& view) { return {view.memory.handle, view.offset}; }

View vector_in(const View& view, int64_t offset, int64_t size) {
  return {{.rows = size, .cols = 1, .type = view.type}, view.memory, offset};
}

}  // namespace

Trial::Trial(Queue& queue, const Problem& problem) : queue_(queue), problem_(problem) {
  const DeviceInfo& device = queue.target().device;
  // Small groups, because every call depends on a driver allowing them for these kernels.
  group_size_ = is_cpu(queue.target()) ? 1 : std::min<int64_t>(device.limits.max_work_group, 32);
  groups_ = (is_cpu(queue.target()) ? 4 : 16) * device.limits.compute_units;
  const auto report_bytes = static_cast<int64_t>(sizeof(Report)) * groups_ * group_size_;
  report_ = buffers_.emplace_back(queue.device(), report_bytes).memory();

  const Expectation expectation(problem);
  const Operation operation = problem.operation;
  std::vector<Cover> fills;
  c_ = allocate(problem.c);
  a_ = operation == Operation::scal ? c_ : allocate(problem.a);
  const auto place = [&](ScalarSource source, Number value, View& in_memory) -> Scalar {
    if (source == ScalarSource::argument) return {value};
    const DType sums = accumulator_of(a_.type);
    const DType type = source == ScalarSource::real_in_memory ? real_of(sums) : sums;
    in_memory = allocate({{.rows = 1, .cols = 1, .type = type}});
    in_memory.conjugated = source == ScalarSource::conjugate_in_memory;
    return {.value = value, .device = &in_memory};
  };
  alpha_ = place(problem.alpha, expectation.alpha, alpha_in_memory_);
  beta_ = place(problem.beta, expectation.beta, beta_in_memory_);
  add_run(expectation);
  for (const Outcome& other : expectation.others) add_run(other);

  Run& first = runs_.front();
  if (operation != Operation::scal)
    append_fills(a_, expectation.a, expectation.new_a ? first.resets : fills);
  if (expectation.new_a) first.results.push_back(expect(a_, *expectation.new_a));
  if (operation == Operation::syr || operation == Operation::syrk) {
    b_ = mirrored(a_, c_.structure);
  } else {
    b_ = operation == Operation::trmv ? c_ : allocate(problem.b);
    if (operation != Operation::trmv && !b_.empty()) append_fills(b_, expectation.b, fills);
  }
  fill(fills);

  if (!problem.batch_by_offsets) return;
  std::vector<int64_t> offsets;
  for (int64_t matrix = 0; matrix < problem.batch(); ++matrix) {
    for (const View* view : {&a_, &b_, &c_}) offsets.push_back(matrix * view->batch_stride);
  }
  batch_offsets_ = upload(std::span(offsets));
}

void Trial::add_run(const Outcome& outcome) {
  Run run = {outcome.alpha, outcome.beta, {}, {expect(c_, outcome.new_c)}};
  append_fills(c_, outcome.c, run.resets);
  for (const auto& [view, value] :
       {std::pair{alpha_in_memory_, outcome.alpha}, {beta_in_memory_, outcome.beta}}) {
    if (view.empty()) continue;
    append_fills(view, {{.values = {view.conjugated ? std::conj(value) : value}}}, run.resets);
  }
  runs_.push_back(std::move(run));
}

Bindings Trial::bindings() const {
  return {.a = address_of(a_),
          .b = address_of(b_),
          .c = address_of(c_),
          .alpha = {alpha_.value, address_of(alpha_in_memory_)},
          .beta = {beta_.value, address_of(beta_in_memory_)},
          .batch_offsets = batch_offsets_.handle};
}

void Trial::check(const Run& run, const std::function<void()>& call, Verdict& verdict) {
  fill(run.resets);
  queue_.stream().finish();
  call();
  std::vector<Report> reports(groups_ * group_size_);
  for (const Cover& result : run.results) {
    launch("trial_compare", result,
           {.a = address_of(result.matrices), .b = {result.memory}, .c = {report_.handle}});
    queue_.stream().read(report_, 0, std::as_writable_bytes(std::span(reports)));
    for (const Report& report : reports) {
      verdict.correct = verdict.correct && report.wrong_elements == 0;
      const double error =
          report.worst_error / (result.typical_magnitude > 0 ? result.typical_magnitude : 1);
      if (std::isnan(error) || error > verdict.error) verdict.error = error;
    }
  }
}

Verdict Trial::check(const std::function<void()>& run) {
  Verdict verdict = {.correct = true};
  check(runs_.front(), run, verdict);
  return verdict;
}

Verdict Trial::check(const Executable& executable) {
  return check_each_store([&](const Bindings& own) { queue_.launch(executable, own); });
}

Verdict Trial::check_each_store(const std::function<void(const Bindings&)>& call) {
  Verdict verdict = {.correct = true};
  Bindings own = bindings();
  // The first comes last, so that its scalars stay in memory.
  for (const Run& run : runs_ | std::views::reverse) {
    own.alpha.value = run.alpha;
    own.beta.value = run.beta;
    check(
        run, [&] { call(own); }, verdict);
  }
  return verdict;
}

Verdict Trial::check_beyond_doubt(const Executable& executable) {
  const Verdict first = check(executable);
  if (!first.correct && Trial(queue_, problem_).check(executable).correct) {
    fail(ErrorKind::driver, "the device gave a wrong result, and then a right one");
  }
  return first;
}

View Trial::allocate(const Operand& operand) {
  View view = {operand};
  if (view.empty()) return view;
  // No better aligned than the problem says. Banded storage starts with the unused corner.
  view.offset = operand.alignment % kMaxAlignment / size_of(operand.type);
  const bool is_banded = view.storage() == Storage::banded;
  if (is_banded) view.offset += is_by_columns(view) ? view.above : view.below;
  const int64_t span =
      view.place_of(view.rows - 1, view.cols - 1) + (is_banded ? view.below + view.above : 0);
  if (problem_.batch_by_offsets) view.batch_stride = round_up(span + 1, kMaxAlignment);
  const int64_t last = view.offset + span + (view.batch - 1) * view.batch_stride;
  view.memory = buffers_.emplace_back(queue_.device(), (last + 1) * size_of(view.type)).memory();
  return view;
}

template <typename Element>
Memory Trial::upload(std::span<Element> elements) {
  const auto bytes = std::as_bytes(elements);
  const Memory memory = buffers_.emplace_back(queue_.device(), std::ssize(bytes)).memory();
  queue_.stream().write(memory, 0, bytes);
  return memory;
}

Trial::Cover Trial::upload(const View& matrices, const Pattern& pattern, DType type) {
  std::vector<std::byte> bytes(pattern.values.size() * size_of(type));
  for (size_t i = 0; i < pattern.values.size(); ++i) {
    store_element(type, pattern.values[i], &bytes[i * size_of(type)]);
  }
  return {.matrices = matrices,
          .table = {.rows = pattern.rows,
                    .cols = pattern.cols,
                    .col_stride = pattern.rows,
                    .batch = pattern.batch,
                    .batch_stride = pattern.rows * pattern.cols},
          .memory = upload(std::span(bytes)).handle};
}

void Trial::append_fills(const View& view, const Contents& contents, std::vector<Cover>& fills) {
  const auto append = [&](const View& part, const Pattern& pattern) {
    fills.push_back(upload(part, pattern, view.type));
  };
  const double poison = is_integer(view.type) ? std::numeric_limits<int32_t>::max() : std::nan("");
  if (contents.pattern.values.empty() || !view.is_plain()) {
    const View all = vector_in(view, 0, view.memory.bytes / size_of(view.type));
    append(view.is_plain() ? view : all, {.values = {{poison, poison}}});
  }
  if (!contents.pattern.values.empty()) append(view, contents.pattern);
  if (contents.diagonal) {
    View diagonal = view;
    diagonal.below = diagonal.above = 0;
    append(diagonal, {.values = {*contents.diagonal}});
  }
  if (const auto& outlier = contents.outlier) {
    append(vector_in(view, view.offset + view.place_of(outlier->first, 0), 1),
           {.values = {outlier->second}});
  }
}

Trial::Cover Trial::expect(const View& view, const Expected& expected) {
  const Pattern& exact = expected.exact;
  Pattern pairs = {.rows = exact.rows, .cols = exact.cols, .batch = exact.batch};
  double squares = 0;
  for (size_t i = 0; i < exact.values.size(); ++i) {
    pairs.values.insert(pairs.values.end(), {exact.values[i], expected.tolerances[i]});
    squares += std::norm(exact.values[i]);
  }
  Cover cover = upload(view, pairs, accumulator_of(view.type));
  cover.typical_magnitude = std::sqrt(squares / static_cast<double>(exact.values.size()));
  return cover;
}

void Trial::fill(const std::vector<Cover>& fills) {
  for (const Cover& cover : fills) {
    launch("trial_fill", cover, {.a = {cover.memory}, .c = address_of(cover.matrices)});
  }
}

void Trial::launch(std::string_view kernel, const Cover& cover, const Bindings& bindings) {
  // The kernels walk down columns, which should be the way that memory runs.
  const bool by_columns = is_by_columns(cover.matrices);
  const Layout matrices = by_columns ? cover.matrices : transposed(cover.matrices);
  const Layout table = by_columns ? cover.table : transposed(cover.table);
  std::vector<int64_t> sizes = {matrices.rows, matrices.cols, matrices.batch,
                                matrices.batch_stride};
  append_band(sizes, matrices);
  constexpr int64_t kRowsPerLine = 4096;
  const int64_t height = std::min(matrices.rows, matrices.below + matrices.above + 1);
  sizes.insert(sizes.end(),
               {table.rows, table.cols, table.batch, table.row_stride, table.col_stride,
                table.batch_stride, kRowsPerLine, ceil_div(height, kRowsPerLine), groups_});

  const auto type = static_cast<int64_t>(matrices.type);
  const KernelSpec spec = {.name = kernel,
                           .defines = {{"INPUT_TYPE", type}, {"OUTPUT_TYPE", type}},
                           .group_size = group_size_};
  const Plan plan = {.launches = {{.kernel = spec, .groups = groups_, .sizes = std::move(sizes)}}};
  queue_.launch(queue_.load(plan, accumulator_of(matrices.type)), bindings);
}

}  // namespace temper::impl
