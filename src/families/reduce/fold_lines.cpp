#include <bit>
#include <cmath>

#include "families/hardware/gpu_model.hpp"
#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Teaming {
  int64_t team, teams, run_bytes, item_runs, holds, groups_per_unit;

  int64_t group_size() const { return team * teams; }
};

ParameterTable<Teaming> parameters() {
  return {
      // The items that share a line, and the teams in a group.
      {"team", &Teaming::team, {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}, 4},
      {"teams", &Teaming::teams, {1, 2, 4, 8, 16, 32, 64, 128}, 4},
      // An item has item_runs runs of adjacent elements in flight.
      {"run_bytes", &Teaming::run_bytes, {4, 8, 16, 32, 64}, 4},
      {"item_runs", &Teaming::item_runs, {1, 2, 4, 8}, 1},
      // Those are all of the line, which then stays in registers from pass to pass.
      {"holds", &Teaming::holds, {0, 1}, 0},
      // Otherwise lines are cut into slices until there are about this many groups.
      {"groups_per_unit", &Teaming::groups_per_unit, {0, 2, 4, 8, 16}, 4},
  };
}

/// Room for a State of kernels/reduce/line_fold.h.
int64_t state_bytes(const Problem& problem) { return size_of(problem.value_type) + 8; }

/// The operands that have an element in every place, with the way of their runs as their rows.
struct Runs {
  InlineVector<Operand, kMostOperands> operands;
  bool go_across = false;
};

Runs runs_of(const Problem& problem) {
  Runs runs;
  int64_t votes = 0;
  InlineVector<Slot, kMostOperands> slots = problem.formula_inputs();
  for (const Slot slot : problem.outputs()) slots.push_back(slot);
  for (const Slot slot : slots) {
    const Operand& operand = problem.operands[slot];
    if (operand.rows == 1 || operand.cols < problem.n()) continue;
    runs.operands.push_back(operand);
    votes += is_by_columns(operand) ? -1 : 1;
  }
  runs.go_across = votes > 0;
  for (Operand& operand : runs.operands) operand = runs.go_across ? transposed(operand) : operand;
  return runs;
}

int64_t run_for(const Runs& runs, int64_t bytes, const Target& target) {
  return runs.operands.size() > 0 ? run_of(bytes, target, runs.operands) : 1;
}

/// Which inputs each stage of the kernel loads, and what its outputs are.
void define_uses(const Problem& problem, Launch& launch) {
  static constexpr std::array<std::string_view, kMostOutputs> kPerLine = {
      "PER_LINE_c", "PER_LINE_d", "PER_LINE_e", "PER_LINE_f"};
  const LineFolds& lines = *problem.as<LineFolds>();
  uint32_t folded = 0, for_rows = 0, for_lines = 0;
  int64_t folds = 0;
  for (size_t i = 0; i < lines.passes.size(); ++i) {
    folded |= lines.passes[i].term->elements;
    folds |= static_cast<int64_t>(lines.passes[i].fold) << 4 * i;
  }
  for (size_t i = 0; i < lines.outputs.size(); ++i) {
    const auto& [slot, formula] = lines.outputs[i];
    const bool is_per_line = problem.operands[slot].rows == 1;
    (is_per_line ? for_lines : for_rows) |= formula->elements;
    launch.define({{kPerLine[i], lines.is_index(formula) ? 2 + formula->slot : int{is_per_line}}});
  }
  const auto in_order = [&](uint32_t slots) {
    int64_t bits = 0, input = 0;
    for (const BufferArgument& buffer : launch.buffers) {
      if (buffer.use == BufferArgument::Use::element) bits |= (slots >> buffer.slot & 1) << input++;
    }
    return bits;
  };
  launch.define(
      {{"PASSES", std::ssize(lines.passes)},
       {"FOLDS", folds},
       {"FINDS_INDICES", std::ranges::any_of(lines.passes, &LineFolds::Pass::finds_index)},
       {"FOLDED_INPUTS", in_order(folded)},
       {"ROW_INPUTS", in_order(for_rows)},
       {"LINE_INPUTS", in_order(for_lines)}});
}

Launch launch_of(const Problem& problem, const Teaming& teaming, bool across, int64_t run) {
  static constexpr std::array<std::string_view, kMostPasses> kTerms = {"term0", "term1", "term2",
                                                                       "term3"};
  const LineFolds& lines = *problem.as<LineFolds>();
  Launch launch = {
      .kernel = kernel_for("fold_lines", problem, problem.value_type, problem.value_type,
                           teaming.group_size(),
                           round_up(teaming.group_size() * state_bytes(problem), kMaxAlignment)),
      .sizes = {{"repeat", 0}, {"m", lines.length}, {"n", problem.n()}},
      .takes_scratch = true};
  launch.add_outputs(lines.outputs, problem, /*as_bands=*/false);
  for (size_t i = 0; i < lines.passes.size(); ++i)
    launch.add_formula(kTerms[i], lines.passes[i].term, problem);
  for (BufferArgument& buffer : launch.buffers) {
    if (!buffer.operand.is_array()) continue;
    buffer.access = access_of(across ? transposed(buffer.operand) : buffer.operand, run);
  }
  define_uses(problem, launch);
  // clang-format off
  launch.define({{"TEAM", teaming.team}, {"ITEM_RUNS", teaming.item_runs}, {"HOLDS", teaming.holds},
                 {"ACROSS", across},     {"RUN", run},
                 {"WHOLE_RUNS", (across ? problem.n() : lines.length) % run == 0}});
  // clang-format on
  return launch;
}

Planned plan_of(const Problem& problem, const Teaming& teaming, const Target& target) {
  const LineFolds& lines = *problem.as<LineFolds>();
  const Runs runs = runs_of(problem);
  const int64_t run = run_for(runs, teaming.run_bytes, target);
  const int64_t team_lines = runs.go_across ? run : 1, passes = std::ssize(lines.passes);
  const int64_t step = teaming.team * teaming.item_runs * run / team_lines;
  constexpr int64_t kMostElements = 64;
  if (run * teaming.item_runs > kMostElements) {
    return Refusal{fmt::format("an item would hold more than {} elements", kMostElements)};
  }
  if (teaming.holds != 0 && step < lines.length) {
    return Refusal{fmt::format("a team holds only {} elements of a line", step)};
  }

  const int64_t groups_across = ceil_div(problem.n(), teaming.teams * team_lines);
  const int64_t whole_groups = groups_across * problem.batch();
  const int64_t slice_bytes =
      whole_groups * teaming.teams * team_lines * passes * state_bytes(problem);
  const int64_t wanted =
      target.forced_k_splits > 0
          ? target.forced_k_splits
          : teaming.groups_per_unit * target.device.limits.compute_units / whole_groups;
  const int64_t steps = ceil_div(lines.length, step);
  const int64_t rounds =
      ceil_div(steps, std::max<int64_t>(std::min(wanted, target.scratch_limit / slice_bytes), 1));
  const int64_t slices = ceil_div(steps, rounds);

  Launch launch = launch_of(problem, teaming, runs.go_across, run);
  launch.groups = whole_groups * slices;
  launch.repeats = slices > 1 ? passes + 1 : 1;
  launch.sizes.add(
      {{"groups_across", groups_across}, {"slices", slices}, {"slice", rounds * step}});

  // A line that is read again comes mostly from the cache, unless other groups came in between.
  const bool writes_rows = std::ranges::any_of(
      problem.outputs(), [&](Slot slot) { return problem.operands[slot].rows > 1; });
  const double readings = teaming.holds != 0 ? 1 : real(passes) + (writes_rows ? 1 : 0);
  const int64_t element =
      size_of(runs.operands.size() > 0 ? runs.operands[0].type : problem.value_type);
  const int64_t words = size_of(problem.value_type) / 4;
  const int64_t held = run * teaming.item_runs * std::ssize(runs.operands) / (writes_rows ? 2 : 1);
  if (teaming.holds != 0) {
    // A group that holds its lines cannot load while it computes, so others must run beside it.
    const int64_t registers = teaming.group_size() * std::max<int64_t>(2 * held * words, 32);
    launch.kernel.resident_groups =
        std::clamp<int64_t>(target.device.hardware.registers_per_unit / registers, 1, 3);
  }
  const double busy = std::min(real(lines.length) / real(step), 1.0) * real(problem.n()) /
                      real(groups_across * teaming.teams * team_lines);
  const double seconds = estimated_seconds(
      {.bytes = bytes_of(problem) * (1 + (readings - 1) * (slices > 1 ? 0.5 : 0.25)),
       .groups = launch.groups,
       .group_size = teaming.group_size(),
       .rounds = real(rounds) * readings + real(passes) * (1 + std::log2(real(teaming.team))) / 16,
       .access_bytes = run * element,
       .line_bytes =
           (runs.go_across ? teaming.teams * run : std::min(rounds * step, lines.length)) * element,
       .registers = is_cpu(target) ? 0 : (held + (1 + passes) * run) * words + 32,
       .busy_share = busy},
      target);
  const double launches = real(launch.repeats - 1) * estimated_seconds({}, target);
  return Plan{.launches = {std::move(launch)},
              .scratch_bytes = slices > 1 ? slices * slice_bytes : 0,
              .estimated_seconds = seconds + launches};
}

bool solves(const Problem& problem) { return problem.as<LineFolds>() != nullptr; }

std::vector<Teaming> starting_points(const Problem& problem, const Target& target) {
  const Runs runs = runs_of(problem);
  if (is_cpu(target)) return {{1, 1, 32, 1, 0, 0}, {1, 1, 32, 1, 0, 4}};
  std::vector<Teaming> configs;
  for (const int64_t groups : {0, 8}) {
    for (const int64_t team : {1, 8, 32, 256})
      configs.push_back({team, std::min<int64_t>(256 / team, 128), 16, 2, 0, groups});
  }
  if (runs.go_across) return configs;
  const int64_t length = problem.as<LineFolds>()->length, run = run_for(runs, 16, target);
  for (const int64_t item_runs : {2, 4, 8}) {
    const auto team = static_cast<int64_t>(
        std::bit_ceil(static_cast<uint64_t>(ceil_div(length, run * item_runs))));
    if (team <= 1024)
      configs.push_back({team, std::max<int64_t>(128 / team, 1), 16, item_runs, 1, 0});
  }
  return configs;
}

}  // namespace

const Family& fold_lines_family() {
  static const Family& family = family_of<Teaming>({.name = "fold_lines",
                                                    .version = 1,
                                                    .parameters = parameters(),
                                                    .solves = solves,
                                                    .plan = plan_of,
                                                    .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
