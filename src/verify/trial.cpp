#include "verify/trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace temper::impl {
namespace {

/// What one work-item of trial_compare.cl found.
struct Report {
  float worst_error;
  float wrong_elements;
};

View vector_in(const View& view, int64_t offset, int64_t size) {
  return {{.rows = size, .cols = 1, .type = as_bytes(view).type}, view.memory, offset};
}

/// The lowest and highest places that a matrix may take up, with a band's unused corners.
std::pair<int64_t, int64_t> reach_of(const Layout& layout) {
  if (layout.storage() == Storage::packed)
    return {0, layout.place_of(layout.rows - 1, layout.cols - 1)};
  const int64_t down = (layout.rows - 1) * layout.row_stride,
                across = (layout.cols - 1) * layout.col_stride;
  const int64_t corner =
      layout.storage() == Storage::banded ? std::min(layout.below + layout.above, kMiB) : 0;
  return {std::min<int64_t>(down, 0) + std::min<int64_t>(across, 0) - corner,
          std::max<int64_t>(down, 0) + std::max<int64_t>(across, 0) + corner};
}

}  // namespace

Trial::Trial(Launcher& launcher, const Problem& problem, Arena* shared)
    : launcher_(launcher),
      problem_(problem),
      reference_(problem),
      own_arena_(launcher.device()),
      arena_(shared != nullptr ? *shared : own_arena_) {
  const Target& target = launcher.target();
  // Small groups, because every call depends on a driver allowing them for these kernels.
  group_size_ = is_cpu(target) ? 1 : std::min<int64_t>(target.device.limits.max_work_group, 32);
  // The host reads a report from each item, so a small problem gets fewer.
  const bool is_small = bytes_of(problem) < 8 * kMiB;
  groups_ = (is_cpu(target) ? 4 : (is_small ? 2 : 16)) * target.device.limits.compute_units;
  reports_ =
      allocate({{.rows = 2 * groups_ * group_size_, .cols = 1}, kMaxAlignment, Source::device});

  for (const Operand& operand : problem.operands) {
    Argument& argument = arguments_.push_back({{operand}, operand.source});
    argument.mirror_of = operand.mirror_of;
    if (operand.mirror_of != kNoSlot) {
      argument.memory = arguments_[operand.mirror_of].memory;
      argument.offset = arguments_[operand.mirror_of].offset;
    } else if (operand.source <= Source::device) {
      static_cast<View&>(argument) = allocate(operand);
    }
  }
  runs_.reserve(reference_.scalar_sets().size());
  add_run(reference_.scalar_sets().front());

  std::vector<Tiling> fills;
  for (size_t slot = 0; slot < arguments_.size(); ++slot) {
    const Contents& contents = reference_.contents(static_cast<Slot>(slot));
    if (contents.pattern.values.empty() || arguments_[slot].empty() ||
        std::ranges::count(problem.outputs(), slot) > 0) {
      continue;
    }
    append_fills(as_bytes(arguments_[slot]), contents, fills);
  }
  for (const Tiling& tiling : fills) launch("trial_fill", tiling);
}

int64_t Trial::bytes() const { return arena_.bytes(); }

void Trial::replicate(int64_t total_bytes) {
  constexpr int64_t kPageBytes = 4096;  // Each copy is aligned as a buffer of its own would be.
  int64_t each = 0;
  for (const Argument& argument : arguments_) each += round_up(argument.memory.bytes, kPageBytes);
  const int64_t most = launcher_.target().device.limits.max_allocation_bytes;
  const int64_t copies = ceil_div(std::min(total_bytes, most), each);
  if (copies_ > 1 || copies == 1) return;

  for (const Tiling& tiling : runs_.front().resets) launch("trial_fill", tiling);
  std::vector<View> replicas;
  for (const Argument& argument : arguments_) {
    View& replica = replicas.emplace_back();
    if (argument.mirror_of != kNoSlot) replica = replicas[argument.mirror_of];
    if (argument.mirror_of != kNoSlot || argument.memory.bytes == 0) continue;
    const View original = vector_in(argument, 0, argument.memory.bytes / size_of(argument.type));
    const int64_t pitch = round_up(argument.memory.bytes, kPageBytes);
    replica = original;
    replica.cols = copies - 1;
    replica.col_stride = pitch / size_of(argument.type);
    replica.memory = arena_.allocate(replica.cols * pitch);
    launch("trial_fill", {replica, original});
  }
  replicas_ = std::move(replicas);
  copies_ = copies;
}

void Trial::rotate() {
  turn_ = (turn_ + 1) % copies_;
  if (turn_ == 0) return;
  rotated_ = runs_.front().arguments;
  for (size_t slot = 0; slot < replicas_.size(); ++slot) {
    rotated_[slot].memory = replicas_[slot].memory;
    rotated_[slot].offset += (turn_ - 1) * replicas_[slot].col_stride;
  }
}

View Trial::allocate(const Operand& operand) {
  View view = {operand};
  if (view.empty()) return view;
  auto [lowest, highest] = reach_of(as_bytes(view));
  const bool by_offsets = problem_.batch_by_offsets && operand.is_array();
  const int64_t stride =
      by_offsets ? round_up(highest - lowest + 1, kMaxAlignment) : view.batch_stride;
  (stride < 0 ? lowest : highest) += (view.batch - 1) * stride;
  if (by_offsets) {
    std::vector<int64_t>& offsets = batch_offsets_.emplace_back();
    for (int64_t matrix = 0; matrix < view.batch; ++matrix) offsets.push_back(matrix * stride);
    view.batch_offsets = offsets;
    view.batch_stride = stride;  // For the trial's own kernels.
  }
  // No better aligned than the problem says.
  view.offset =
      round_up(-lowest, kMaxAlignment) + operand.alignment % kMaxAlignment / size_of(view.type);
  view.memory = arena_.allocate((view.offset + highest + 1) * size_of(view.type));
  return view;
}

void Trial::add_run(const Scalars& scalars) {
  Run run = {arguments_};
  for (const auto& [leaf, value] : scalars) {
    Argument& argument = run.arguments[leaf->slot];
    argument.value = value;
    if (argument.source == Source::host_per_matrix) {
      argument.per_matrix = run.per_matrix.emplace_back(problem_.batch(), value);
    } else if (argument.source != Source::host) {
      View element = argument;
      element.offset += static_cast<int64_t>(leaf->number) * element.row_stride;
      element.rows = 1;
      append_fills(element, {{.values = {element.conjugated ? std::conj(value) : value}}},
                   run.resets);
    }
  }
  for (const auto& [slot, is_read, values] : reference_.results(scalars)) {
    append_fills(arguments_[slot], is_read ? reference_.contents(slot) : Contents{}, run.resets);
    run.results.push_back(expect(arguments_[slot], values));
  }
  runs_.push_back(std::move(run));
}

void Trial::check(const Run& run, const std::function<void()>& call, Verdict& verdict) {
  turn_ = 0;
  for (const Tiling& tiling : run.resets) launch("trial_fill", tiling);
  launcher_.stream().finish();
  call();
  std::vector<Report> reports(groups_ * group_size_);
  for (const Tiling& result : run.results) {
    launch("trial_compare", result);
    launcher_.stream().read(reports_.memory, 0, std::as_writable_bytes(std::span(reports)));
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
  return check_each_store([&](const Arguments& own) { launcher_.launch(executable, own); });
}

Verdict Trial::check_each_store(const std::function<void(const Arguments&)>& call) {
  const std::vector<Scalars>& sets = reference_.scalar_sets();
  while (runs_.size() < sets.size()) add_run(sets[runs_.size()]);
  Verdict verdict = {.correct = true};
  // The first comes last, so that its scalars stay in memory.
  for (const Run& run : runs_ | std::views::reverse) {
    const auto call_with_own = [&] { call(run.arguments); };
    check(run, call_with_own, verdict);
  }
  return verdict;
}

Verdict Trial::check_beyond_doubt(const Executable& executable) {
  const Verdict first = check(executable);
  if (!first.correct && Trial(launcher_, problem_).check(executable).correct) {
    fail(ErrorKind::driver, "the device gave a wrong result, and then a right one");
  }
  return first;
}

Trial::Tiling Trial::upload(const View& matrices, const Pattern& pattern, DType type) {
  std::vector<std::byte> bytes(pattern.values.size() * size_of(type));
  for (size_t i = 0; i < pattern.values.size(); ++i) {
    store_element(type, pattern.values[i], &bytes[i * size_of(type)]);
  }
  const Memory memory = arena_.allocate(std::ssize(bytes));
  launcher_.stream().write(memory, 0, bytes);
  return {matrices,
          {{.rows = pattern.rows,
            .cols = pattern.cols,
            .col_stride = pattern.rows,
            .batch = pattern.batch,
            .batch_stride = pattern.rows * pattern.cols,
            .type = type},
           memory}};
}

void Trial::append_fills(const View& view, const Contents& contents, std::vector<Tiling>& fills) {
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

Trial::Tiling Trial::expect(const View& view, const Repeating<Bounded>& expected) {
  Pattern pairs = {expected.rows, expected.cols, expected.batch};
  double squares = 0;
  for (const auto& [value, error] : expected.values) {
    pairs.values.insert(pairs.values.end(), {value, error < kUnknownError ? error : -1});
    squares += std::norm(value);
  }
  Tiling tiling = upload(view, pairs, accumulator_of(view.type));
  tiling.typical_magnitude = std::sqrt(squares / static_cast<double>(expected.values.size()));
  return tiling;
}

void Trial::launch(std::string_view kernel, const Tiling& tiling) {
  // The kernels walk down columns, which should be the way that memory runs.
  const bool by_columns = is_by_columns(tiling.matrices);
  const View matrices = by_columns ? tiling.matrices : transposed(tiling.matrices);
  const View table = by_columns ? tiling.table : transposed(tiling.table);
  const Problem own = {
      Map{{{2, {}}}}, {{matrices}, {table}, {reports_}}, accumulator_of(matrices.type)};

  constexpr int64_t kRowsPerLine = 4096;
  const int64_t height = std::min(matrices.rows, matrices.below + matrices.above + 1);
  Launch launch = {.kernel = kernel_for(kernel, own, matrices.type, matrices.type, group_size_),
                   .groups = groups_,
                   .sizes = {{"rows_per_line", kRowsPerLine},
                             {"lines_per_column", ceil_div(height, kRowsPerLine)},
                             {"groups", groups_}},
                   .buffers = {as_band(writes("matrices", own, 0)), reads("table", own, 1),
                               writes("reports", own, 2)}};
  // These kernels always count in 64 bits, so one binary serves every size.
  std::ranges::find(launch.kernel.defines, "WIDE_INDEX", &Define::name)->value = 1;
  for (const auto& [name, view] : {std::pair{"extents", &matrices}, {"periods", &table}}) {
    launch.sizes.add(name, "Extents",
                     {{"rows", view->rows}, {"cols", view->cols}, {"batch", view->batch}});
  }
  launcher_.launch(launcher_.load({{std::move(launch)}}), {matrices, table, reports_});
}

}  // namespace temper::impl
