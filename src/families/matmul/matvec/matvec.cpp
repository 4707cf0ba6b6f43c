#include "families/hardware/cpu_model.hpp"
#include "families/hardware/streaming.hpp"
#include "families/matmul/matvec/division.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Blocking {
  int64_t by_lines, threads, run_bytes, steps, lines, groups_per_unit;
};

ParameterTable<Blocking> parameters() {
  return {
      // 0 sums each row where it lies, in one launch; the other parameters are then unused.
      {"by_lines", &Blocking::by_lines, {0, 1}, 0},
      // A group's segment of a line is `steps` runs for each of its threads.
      {"threads", &Blocking::threads, {1, 32, 64, 128, 256}, 32},
      {"run_bytes", &Blocking::run_bytes, {4, 8, 16, 32, 64}, 4},
      {"steps", &Blocking::steps, {1, 2, 4, 64, 256, 1024}, 1},
      // The lines that an item reads at once.
      {"lines", &Blocking::lines, {2, 4, 8, 16}, 4},
      // The lines are divided into ranges until there are about this many groups.
      {"groups_per_unit", &Blocking::groups_per_unit, {1, 2, 4, 8, 16, 32, 64}, 4},
  };
}

/// As add_rows_launch, for matvec_cpu_rows.cl.
void add_cpu_rows_launch(const Product& product, const Target& target, const Division& division,
                         int64_t terms, Plan& plan) {
  constexpr int64_t kGroupRows = 512;
  const int64_t groups = ceil_div(product.m(), kGroupRows) * product.batch();
  plan.launches.push_back(matvec_launch("matvec_cpu_rows", product, division, groups));
  plan.launches.back().define({{"GROUP_ROWS", kGroupRows}});
  const int64_t bytes = value_bytes(product);
  plan.estimated_seconds +=
      estimated_seconds({.bytes = real(product.m() * product.batch()) * real(terms * bytes),
                         .groups = groups,
                         .access_bytes = bytes,
                         .line_bytes = kGroupRows * bytes},
                        target);
}

int64_t band_width(const Layout& a) {
  const int64_t diagonals = std::min(a.below, a.rows) + std::min(a.above, a.cols);
  return std::min((a.is_mirrored() ? 2 : 1) * diagonals + 1, a.cols);
}

Plan plan_by_rows(const Product& product, const Target& target) {
  const bool overwrites_x = product.matmul().b == product.matmul().c;
  const Division division = {.partials = overwrites_x ? product.m() : 0};
  Plan plan = {.scratch_bytes = division.partials * product.batch() * value_bytes(product)};
  add_rows_launch(product, target, division, band_width(product.a()), Terms::matrix, overwrites_x,
                  plan);
  if (overwrites_x) add_rows_launch(product, target, division, 1, Terms::staged, false, plan);
  return plan;
}

Division divide(const Product& product, const Blocking& blocking, const Target& target,
                int64_t& run) {
  const Operand& a = product.a();
  Division division = undivided(a);
  const Operand& lines = division.lines;
  run = run_of(blocking.run_bytes, target, {&lines, 1});
  if (blocking.threads == 1)
    run = lines.row_stride == 1 ? strip_width(blocking.run_bytes, a.type) : 1;
  division.segment = blocking.threads * blocking.steps * run;
  division.segments = ceil_div(lines.rows, division.segment);

  // A part of a band leaves sums only near its own rows, or in the segments that hold those. So the
  // parts can lie much closer than a whole vector apart.
  const int64_t overlap = std::clamp<int64_t>(lines.below, 0, lines.rows) +
                          std::clamp<int64_t>(lines.above, 0, lines.cols);
  division.spread_pitch = std::min(lines.rows, overlap + 2 * division.segment);
  division.gathered_pitch = std::min(lines.cols, overlap);

  // Half of a triangle's groups find nothing to do.
  const int64_t groups = blocking.groups_per_unit * target.device.limits.compute_units *
                         (a.structure != Structure::general ? 2 : 1);
  const int64_t gathered =
      division.gathers ? (division.segments - 1) * division.gathered_pitch + lines.cols : 0;
  const int64_t room = target.scratch_limit / value_bytes(product) / product.batch() - gathered;
  int64_t ranges = ceil_div(groups, division.segments * product.batch());
  if (division.spreads) ranges = std::clamp<int64_t>(room / lines.rows, 1, ranges);
  division.range = round_up(ceil_div(lines.cols, ranges), blocking.lines);
  division.ranges = ceil_div(lines.cols, division.range);
  division.gathered_start =
      division.spreads ? (division.ranges - 1) * division.spread_pitch + lines.rows : 0;
  division.partials = division.gathered_start + gathered;
  return division;
}

Launch launch_for_gpus(const Product& product, const Blocking& blocking, const Division& division,
                       int64_t run, int64_t groups) {
  const int64_t local_values = (blocking.lines + 1) * (blocking.threads + 1);
  Launch launch = matvec_launch("matvec", product, division, groups, blocking.threads,
                                round_up(local_values * value_bytes(product), kMaxAlignment));
  const Access x_access =
      product.b().row_stride == 1 ? access_of(product.b(), run) : Access::strided;
  launch.define(
      {{"RUN", run},
       {"STEPS", blocking.steps},
       {"IS_PLAIN", product.a().is_plain()},
       {"BENDS", division.lines.col_bend != 0},
       {"A_ACCESS", static_cast<int64_t>(access_of(division.lines, run))},
       {"X_ACCESS", static_cast<int64_t>(division.gathers ? x_access : Access::strided)}});
  return launch;
}

Launch launch_for_cpus(const Product& product, const Division& division, int64_t run,
                       int64_t groups) {
  Launch launch = matvec_launch("matvec_cpu", product, division, groups);
  define_strip(launch.kernel, run, product.a().type);
  launch.define({{"X_IS_ADJACENT", !division.gathers || product.b().row_stride == 1}});
  return launch;
}

/// For each line: a run, its address, its factor and its sum.
int64_t registers_of(const Product& product, const Blocking& blocking, int64_t run) {
  constexpr int64_t kBookkeeping = 32;
  const int64_t words = value_bytes(product) / 4;
  // Configs that would exceed NVIDIA's limit measure well there: its compiler holds fewer lines.
  constexpr int64_t kMost = 255;
  return std::min(
      blocking.lines * ((run + 2) * words + 2) + (blocking.steps + 1) * run * words + kBookkeeping,
      kMost);
}

Planned plan_of(const Product& product, Blocking blocking, const Target& target) {
  if (blocking.by_lines == 0) return plan_by_rows(product, target);
  if (product.k() == 0) return Refusal{"an empty matrix has no lines"};
  const bool is_alone = blocking.threads == 1;
  if (is_alone && is_narrow_band(product.a())) blocking.lines = 1;
  if (is_alone && !is_cpu(target)) return Refusal{"one item alone suits only a CPU"};
  // matvec.cl loads the places beside the stored ones too, which could then lie outside the buffer.
  if (!is_alone && !product.a().is_plain() &&
      std::min(product.a().row_stride, product.a().col_stride) < 0) {
    return Refusal{"the lines of a band or triangle need strides that are not negative"};
  }

  int64_t run = 1;
  const Division division = divide(product, blocking, target, run);
  constexpr int64_t kMostElements = 128;
  const int64_t unrolled = blocking.lines * run * (blocking.threads > 1 ? blocking.steps : 1);
  if (unrolled > kMostElements) {
    return Refusal{fmt::format("an item would hold more than {} elements", kMostElements)};
  }
  const int64_t groups = division.segments * division.ranges * product.batch();
  Launch launch = is_alone ? launch_for_cpus(product, division, run, groups)
                           : launch_for_gpus(product, blocking, division, run, groups);
  launch.define(
      {{"SPREADS", division.spreads}, {"GATHERS", division.gathers}, {"LINES", blocking.lines}});
  if (division.gathers) {
    launch.kernel.sub_group_size = sub_group_size_for(blocking.threads, target.device);
  }

  Plan result = {.launches = {launch},
                 .scratch_bytes = division.partials * product.batch() * value_bytes(product)};
  const int64_t element = size_of(product.a().type);
  const int64_t width = band_width(product.a());
  const int64_t lines_met = std::min(division.range, width + division.segment);
  const int64_t rounds_per_block = blocking.steps + (division.gathers ? 1 : 0);
  result.estimated_seconds = estimated_seconds(
      {.bytes = stored_elements(product.a()) * real(element) + real(result.scratch_bytes),
       .groups = product.a().structure != Structure::general ? ceil_div(groups, 2) : groups,
       .group_size = blocking.threads,
       .rounds = real(ceil_div(lines_met, blocking.lines) * rounds_per_block),
       .access_bytes = width < 4 * run ? element : run * element,
       .line_bytes = std::min({division.segment, division.lines.rows,
                               band_width(transposed(division.lines))}) *
                     element,
       .local_bytes = launch.kernel.local_bytes,
       .registers = is_alone ? 0 : registers_of(product, blocking, run),
       .busy_share = std::min(real(division.lines.rows) / real(blocking.threads * run), 1.0)},
      target);
  const int64_t terms = (division.spreads ? std::min(division.ranges, width) : 0) +
                        (division.gathers ? std::min(division.segments, width) : 0);
  if (is_alone) {
    add_cpu_rows_launch(product, target, division, terms, result);
  } else {
    add_rows_launch(product, target, division, terms, Terms::partials, false, result);
  }
  return result;
}

std::vector<Blocking> starting_points(const Product& /*product*/, const Target& target) {
  std::vector<Blocking> configs = {{0, 32, 4, 1, 4, 4}};
  if (is_cpu(target)) {
    const int64_t vector_bytes = cpu_model_of(target.device).vector_bytes;
    for (const int64_t groups : {2, 8}) configs.push_back({1, 1, vector_bytes, 1024, 4, groups});
    return configs;
  }
  for (const int64_t threads : {32, 128, 256}) {
    for (const int64_t groups : {2, 8, 16, 32}) {
      for (const int64_t steps : {1, 2}) configs.push_back({1, threads, 16, steps, 8, groups});
      if (target.device.hardware.registers_per_item > 128) continue;
      for (const int64_t lines : {4, 2}) configs.push_back({1, threads, 16, 1, lines, groups});
    }
  }
  return configs;
}

}  // namespace

const Family& matvec_family() {
  static const Family& family = family_of<Blocking>({.name = "matvec",
                                                     .version = 1,
                                                     .parameters = parameters(),
                                                     .solves = is_matvec,
                                                     .plan = plan_of,
                                                     .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
