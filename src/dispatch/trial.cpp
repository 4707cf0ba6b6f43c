#include "dispatch/trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace temper::impl {
namespace {

/// What one work-item of trial_compare.cl found.
struct Report {
  float worst_error;
  float wrong_elements;
};

Address address_of(const View& view) { return {view.memory.handle, view.offset}; }

}  // namespace

Trial::Trial(Queue& queue, const Problem& problem) : queue_(queue), problem_(problem) {
  const DeviceInfo& device = queue.target().device;
  const bool is_cpu = device.strings.type == DeviceType::cpu;
  group_size_ = is_cpu ? 1 : std::min<int64_t>(device.limits.max_work_group, 128);
  groups_ = 4 * device.limits.compute_units;
  const auto report_bytes = static_cast<int64_t>(sizeof(Report)) * groups_ * group_size_;
  report_ = buffers_.emplace_back(queue.device(), report_bytes).memory();

  const ProductPatterns patterns(problem);
  a_ = allocate(problem.a);
  b_ = allocate(problem.b);
  c_ = allocate(problem.c);
  fill(a_, upload(patterns.a, a_.type));
  fill(b_, upload(patterns.b, b_.type));

  const double poison = is_integer(c_.type) ? std::numeric_limits<int32_t>::max() : std::nan("");
  poison_ = upload({.values = {{poison, poison}}}, c_.type);

  Pattern pairs = {.rows = patterns.c.rows, .cols = patterns.c.cols, .batch = patterns.c.batch};
  double squares = 0;
  for (const Number exact : patterns.c.values) {
    pairs.values.insert(pairs.values.end(), {exact, tolerance_of(problem, exact)});
    squares += std::norm(exact);
  }
  expected_ = upload(pairs, accumulator_of(c_.type));
  typical_magnitude_ = std::sqrt(squares / static_cast<double>(patterns.c.values.size()));
}

Bindings Trial::bindings() const {
  return {.a = address_of(a_), .b = address_of(b_), .c = address_of(c_)};
}

Verdict Trial::check(const std::function<void()>& run) {
  fill(c_, poison_);
  queue_.stream().finish();
  run();
  launch("trial_compare", c_, expected_,
         {.a = address_of(c_), .b = {expected_.memory}, .c = {report_.handle}});
  std::vector<Report> reports(groups_ * group_size_);
  queue_.stream().read(report_, 0, std::as_writable_bytes(std::span(reports)));

  Verdict verdict = {.correct = true};
  for (const Report& report : reports) {
    verdict.correct = verdict.correct && report.wrong_elements == 0;
    if (std::isnan(report.worst_error) || report.worst_error > verdict.error) {
      verdict.error = report.worst_error;
    }
  }
  if (typical_magnitude_ > 0) verdict.error /= typical_magnitude_;
  return verdict;
}

Verdict Trial::check(const Executable& executable) {
  return check([&] { queue_.launch(executable, bindings()); });
}

View Trial::allocate(const Operand& operand) {
  View view = {operand};
  // No better aligned than the problem says.
  view.offset = operand.alignment % kMaxAlignment / size_of(operand.type);
  const int64_t last = view.offset + (view.rows - 1) * view.row_stride +
                       (view.cols - 1) * view.col_stride + (view.batch - 1) * view.batch_stride;
  view.memory = buffers_.emplace_back(queue_.device(), (last + 1) * size_of(view.type)).memory();
  return view;
}

Trial::Table Trial::upload(const Pattern& pattern, DType type) {
  std::vector<std::byte> bytes(pattern.values.size() * size_of(type));
  for (size_t i = 0; i < pattern.values.size(); ++i) {
    store_element(type, pattern.values[i], &bytes[i * size_of(type)]);
  }
  const Memory memory = buffers_.emplace_back(queue_.device(), std::ssize(bytes)).memory();
  queue_.stream().write(memory, 0, bytes);
  return {.layout = {.rows = pattern.rows,
                     .cols = pattern.cols,
                     .col_stride = pattern.rows,
                     .batch = pattern.batch,
                     .batch_stride = pattern.rows * pattern.cols},
          .memory = memory.handle};
}

void Trial::fill(const View& matrices, const Table& table) {
  launch("trial_fill", matrices, table, {.a = {table.memory}, .c = address_of(matrices)});
}

void Trial::launch(std::string_view kernel, const View& matrices, const Table& table,
                   const Bindings& bindings) {
  // The kernels walk down columns, which should be the way that memory runs.
  const bool by_columns = transpose_of(matrices) == Transpose::none;
  std::vector<int64_t> sizes;
  for (const Layout& stored : {static_cast<const Layout&>(matrices), table.layout}) {
    const Layout layout = by_columns ? stored : transposed(stored);
    sizes.insert(sizes.end(), {layout.rows, layout.cols, layout.batch, layout.row_stride,
                               layout.col_stride, layout.batch_stride});
  }
  constexpr int64_t kRowsPerLine = 4096;
  sizes.insert(sizes.end(), {kRowsPerLine, groups_});

  const auto type = static_cast<int64_t>(matrices.type);
  const KernelSpec spec = {.name = kernel,
                           .defines = {{"INPUT_TYPE", type}, {"OUTPUT_TYPE", type}},
                           .group_size = group_size_};
  const Plan plan = {.launches = {{.kernel = spec, .groups = groups_, .sizes = std::move(sizes)}}};
  queue_.launch(queue_.load(plan, accumulator_of(matrices.type)), bindings);
}

}  // namespace temper::impl
