#include "families/matmul/band/band.hpp"

#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"
#include "families/matmul/matvec/division.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Teams {
  int64_t threads, team, lines;
};

const ParameterTable<Teams>& table() {
  static const auto& parameters = *new ParameterTable<Teams>(
      "matvec_band", {
                         {"threads", &Teams::threads, {16, 32, 64, 128, 256}, 16},
                         // The items that read a line together.
                         {"team", &Teams::team, {4, 8, 16, 32}, 4},
                         // The lines that an item reads at once.
                         {"lines", &Teams::lines, {4, 8, 16}, 4},
                     });
  return parameters;
}

Planned plan_of(const Problem& problem, const Config& config, const Target& target) {
  Teams teams = {};
  if (auto refusal = table().read(config, teams)) return *refusal;
  const bool overwrites_x = problem.operation == Operation::trmv;
  Division division = undivided(problem.a);
  division.partials = overwrites_x ? problem.m() : 0;
  if (teams.team > teams.threads) return Refusal{"team exceeds threads"};
  if (division.gathers && teams.lines > teams.team) {
    return Refusal{"a team gathers no more lines than it has members"};
  }

  const int64_t shares = division.gathers ? teams.threads * (teams.team + 1) : 1;
  KernelSpec kernel = {"matvec_band", matmul_defines(problem), teams.threads,
                       round_up(shares * value_bytes(problem), kMaxAlignment)};
  kernel.defines.insert(kernel.defines.end(), {{"SPREADS", division.spreads},
                                               {"GATHERS", division.gathers},
                                               {"TEAM", teams.team},
                                               {"LINES", teams.lines},
                                               {"X_IS_ADJACENT", problem.b.row_stride == 1}});
  const int64_t groups = ceil_div(problem.m(), teams.threads) * problem.batch();
  Plan plan = {
      .launches = {{kernel, groups, sizes_of(problem, division, 1, Source::matrix, overwrites_x)}},
      .scratch_bytes = division.partials * problem.batch() * value_bytes(problem)};

  // A team starts at its first member's line or element, and ends at its last one's.
  const int64_t width = division.lines.below + division.lines.above + 1;
  const int64_t rounds =
      (division.spreads ? ceil_div(width + teams.team - 1, teams.lines) : 0) +
      (division.gathers ? teams.team / teams.lines * ceil_div(width + teams.lines - 1, teams.team)
                        : 0);
  const int64_t element = size_of(problem.a.type);
  // A load that is skipped takes nearly the time of one that is made.
  plan.estimated_seconds =
      estimated_seconds({.bytes = static_cast<double>(problem.m() * problem.batch()) *
                                  static_cast<double>(rounds * teams.lines * element),
                         .groups = groups,
                         .group_size = teams.threads,
                         .rounds = static_cast<double>(rounds),
                         .access_bytes = element,
                         .line_bytes = teams.threads * width * element,
                         .local_bytes = kernel.local_bytes},
                        target);
  if (overwrites_x) add_rows_launch(problem, target, division, 1, Source::staged, false, plan);
  return plan;
}

bool solves(const Problem& problem) {
  return is_matvec(problem.operation) && is_narrow_band(problem.a) &&
         undivided(problem.a).lines.row_stride == 1;
}

bool suits(const Problem& /*problem*/, const Target& target) { return !is_cpu(target); }

std::vector<Config> starting_points(const Problem& /*problem*/, const Target& /*target*/) {
  std::vector<Config> configs;
  for (const int64_t threads : {64, 128}) {
    for (const int64_t team : {4, 8, 16, 32}) {
      for (const int64_t lines : {4, 8}) configs.push_back(table().write({threads, team, lines}));
    }
  }
  return configs;
}

}  // namespace

const Family& matvec_band_family() {
  static const Family& family = *new Family{.name = table().family(),
                                            .version = 1,
                                            .parameters = table().parameters(),
                                            .solves = solves,
                                            .suits = suits,
                                            .plan = plan_of,
                                            .starting_points = starting_points};
  return family;
}

}  // namespace temper::impl
