#include "families/hardware/streaming.hpp"
#include "families/matmul/matvec/division.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Teams {
  int64_t threads, team, lines;
};

ParameterTable<Teams> parameters() {
  return {
      {"threads", &Teams::threads, {16, 32, 64, 128, 256}, 16},
      // The items that read a line together.
      {"team", &Teams::team, {4, 8, 16, 32}, 4},
      // The lines that an item reads at once.
      {"lines", &Teams::lines, {4, 8, 16}, 4},
  };
}

Planned plan_of(const Product& product, const Teams& teams, const Target& target) {
  const bool overwrites_x = product.matmul().b == product.matmul().c;
  Division division = undivided(product.a());
  division.partials = overwrites_x ? product.m() : 0;
  if (teams.team > teams.threads) return Refusal{"team exceeds threads"};
  if (division.gathers && teams.lines > teams.team) {
    return Refusal{"a team gathers no more lines than it has members"};
  }

  const int64_t shares = division.gathers ? teams.threads * (teams.team + 1) : 1;
  const int64_t groups = ceil_div(product.m(), teams.threads) * product.batch();
  Launch launch =
      matvec_launch("matvec_band", product, division, groups, teams.threads,
                    round_up(shares * value_bytes(product), kMaxAlignment), overwrites_x);
  launch.define({{"SPREADS", division.spreads},
                 {"GATHERS", division.gathers},
                 {"TEAM", teams.team},
                 {"LINES", teams.lines},
                 {"X_IS_ADJACENT", product.b().row_stride == 1}});
  Plan plan = {.launches = {launch},
               .scratch_bytes = division.partials * product.batch() * value_bytes(product)};

  // A team starts at its first member's line or element, and ends at its last one's.
  const int64_t width = division.lines.below + division.lines.above + 1;
  const int64_t rounds =
      (division.spreads ? ceil_div(width + teams.team - 1, teams.lines) : 0) +
      (division.gathers ? teams.team / teams.lines * ceil_div(width + teams.lines - 1, teams.team)
                        : 0);
  const int64_t element = size_of(product.a().type);
  // A load that is skipped takes nearly the time of one that is made.
  plan.estimated_seconds = estimated_seconds(
      {.bytes = real(product.m() * product.batch()) * real(rounds * teams.lines * element),
       .groups = groups,
       .group_size = teams.threads,
       .rounds = real(rounds),
       .access_bytes = element,
       .line_bytes = teams.threads * width * element,
       .local_bytes = launch.kernel.local_bytes},
      target);
  if (overwrites_x) add_rows_launch(product, target, division, 1, Terms::staged, false, plan);
  return plan;
}

bool solves(const Problem& problem) {
  if (!is_matvec(problem)) return false;
  const Operand& a = problem.operands[problem.as<MatMul>()->a];
  return is_narrow_band(a) && undivided(a).lines.row_stride == 1;
}

bool suits(const Product& /*product*/, const Target& target) { return !is_cpu(target); }

std::vector<Teams> starting_points(const Product& /*product*/, const Target& /*target*/) {
  std::vector<Teams> configs;
  for (const int64_t threads : {64, 128}) {
    for (const int64_t team : {4, 8, 16, 32}) {
      for (const int64_t lines : {4, 8}) configs.push_back({threads, team, lines});
    }
  }
  return configs;
}

}  // namespace

const Family& matvec_band_family() {
  static const Family& family = family_of<Teams>({.name = "matvec_band",
                                                  .version = 1,
                                                  .parameters = parameters(),
                                                  .solves = solves,
                                                  .suits = suits,
                                                  .plan = plan_of,
                                                  .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
