#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Slicing {
  int64_t threads, run_bytes, item_runs, groups_per_unit;
};

ParameterTable<Slicing> parameters() {
  return {
      {"threads", &Slicing::threads, {1, 16, 32, 64, 128, 256, 512, 1024}, 16},
      // An item has item_runs runs of adjacent elements in flight.
      {"run_bytes", &Slicing::run_bytes, {4, 8, 16, 32, 64}, 4},
      {"item_runs", &Slicing::item_runs, {1, 2, 4, 8}, 1},
      // 0 leaves all to one group, which saves the second launch.
      {"groups_per_unit", &Slicing::groups_per_unit, {0, 1, 2, 4, 8, 16, 32}, 4},
  };
}

/// Room for a State of kernels/reduce, of any kind.
constexpr int64_t kStateBytes = 24;

Planned plan_of(const Problem& problem, const Slicing& slicing, const Target& target) {
  const Reduce& reduce = *problem.as<Reduce>();
  const auto inputs = problem.formula_inputs();
  const Operand& first = problem.operands[inputs[0]];
  const int64_t run = run_of(slicing.run_bytes, target, problem, inputs);
  constexpr int64_t kMostElements = 64;
  if (run * slicing.item_runs > kMostElements) {
    return Refusal{fmt::format("an item would hold more than {} elements", kMostElements)};
  }

  const int64_t size = first.rows;
  const int64_t step = slicing.threads * slicing.item_runs * run;
  const int64_t steps = std::max<int64_t>(ceil_div(size, step), 1);
  const int64_t wanted = std::min(slicing.groups_per_unit * target.device.limits.compute_units,
                                  target.scratch_limit / kStateBytes);
  const int64_t rounds = ceil_div(steps, std::max<int64_t>(wanted, 1));
  const int64_t slices = ceil_div(steps, rounds);

  Launch launch = {
      .kernel = kernel_for("reduce", problem, problem.value_type, problem.value_type,
                           slicing.threads, round_up(slicing.threads * kStateBytes, kMaxAlignment)),
      .sizes = {{"m", size}, {"slices", slices}},
      .buffers = {writes("c", problem, reduce.result)},
      .takes_scratch = true};
  launch.kernel.sub_group_size = sub_group_size_for(slicing.threads, target.device);
  launch.add_formula("term", reduce.term, problem);
  launch.add_formula("epilogue", reduce.epilogue, problem);
  bool sums_strips = is_cpu(target) && slicing.threads == 1 && run > 1 && reduce.fold == Fold::sum;
  for (BufferArgument& buffer : launch.buffers) {
    if (buffer.use != BufferArgument::Use::element) continue;
    buffer.access = access_of(buffer.operand, run);
    sums_strips &=
        buffer.operand.row_stride == 1 && accumulator_of(buffer.operand.type) == problem.value_type;
  }
  launch.define({{"FOLD", static_cast<int64_t>(reduce.fold)},
                 {"RESULT_TYPE", static_cast<int64_t>(problem.result().type)},
                 {"RUN", run},
                 {"ITEM_RUNS", slicing.item_runs}});
  define_strip(launch.kernel, sums_strips ? strip_width(slicing.run_bytes, first.type) : 1,
               first.type);
  // Each group takes a slice of so many elements. With 0, one group joins what they have left.
  const auto launch_with = [&](int64_t groups, int64_t slice) {
    Launch own = launch;
    own.groups = groups;
    own.sizes.add({{"slice", slice}});
    return own;
  };

  const int64_t element = size_of(first.type);
  const int64_t ragged_rounds = size % step != 0 ? std::min(run * slicing.item_runs, size) / 2 : 0;
  Plan result = {.launches = {launch_with(slices, rounds * step)}};
  result.estimated_seconds =
      estimated_seconds({bytes_of(problem), slices, slicing.threads, real(rounds + ragged_rounds),
                         run * element, rounds * step * element},
                        target);
  if (slices > 1) {
    result.launches.push_back(launch_with(1, 0));
    result.scratch_bytes = slices * kStateBytes;
    result.estimated_seconds += estimated_seconds(
        {.group_size = slicing.threads, .rounds = real(ceil_div(slices, 4 * slicing.threads))},
        target);
  }
  return result;
}

bool solves(const Problem& problem) { return problem.as<Reduce>() != nullptr; }

std::vector<Slicing> starting_points(const Problem& /*problem*/, const Target& target) {
  if (is_cpu(target)) return {{1, 64, 1, 0}, {1, 64, 1, 4}};
  return {{64, 16, 1, 0},  {256, 16, 1, 0}, {256, 16, 4, 0},
          {256, 16, 1, 4}, {256, 16, 4, 4}, {64, 16, 4, 16}};
}

}  // namespace

const Family& reduce_family() {
  static const Family& family = family_of<Slicing>({.name = "reduce",
                                                    .version = 1,
                                                    .parameters = parameters(),
                                                    .solves = solves,
                                                    .plan = plan_of,
                                                    .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
