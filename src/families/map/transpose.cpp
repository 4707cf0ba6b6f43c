#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Tiling {
  int64_t tile, item_elements, padding, diagonal_order, aligned_bytes;
};

ParameterTable<Tiling> parameters() {
  return {
      {"tile", &Tiling::tile, {8, 16, 32, 64, 128}, 8},
      {"item_elements", &Tiling::item_elements, {1, 2, 4, 8, 16, 32, 256, 1024, 4096, 16384}, 4},
      // A spare element moves each column of the tile to another local-memory bank.
      {"padding", &Tiling::padding, {0, 1}, 1},
      {"diagonal_order", &Tiling::diagonal_order, {0, 1}, 0},
      // Where the columns of c are not aligned, read more rows so as to write from such
      // addresses.
      {"aligned_bytes", &Tiling::aligned_bytes, {0, 32, 64}, 0},
  };
}

Planned plan_of(const Problem& problem, const Tiling& tiling, const Target& target) {
  const int64_t tile = tiling.tile;
  if (tiling.item_elements > tile * tile) return Refusal{"item_elements exceeds the tile"};

  const Map& map = *problem.as<Map>();
  const Operand& a = problem.operands[problem.formula_inputs()[0]];
  const Operand& c = problem.result();
  const int64_t element = size_of(a.type);
  const bool unit_strides = c.row_stride == 1 && (a.is_mirrored() || a.col_stride == 1);
  const bool is_aligned = c.col_stride * element % 32 == 0 && c.alignment == kMaxAlignment;
  const int64_t shear =
      unit_strides && !is_aligned && !a.is_mirrored() ? tiling.aligned_bytes / element : 0;
  const int64_t tiles_down = ceil_div(problem.m() + std::max<int64_t>(shear - 1, 0), tile);
  const int64_t tiles_across = ceil_div(problem.n(), tile);
  const int64_t group_size = tile * tile / tiling.item_elements;
  const int64_t local_bytes =
      tile * (tile + shear + tiling.padding) * size_of(accumulator_of(a.type));
  Launch launch = {
      .kernel = kernel_for("transpose", problem, a.type, c.type, group_size, local_bytes),
      .groups = tiles_down * tiles_across,
      .sizes = {{"m", problem.m()},
                {"n", problem.n()},
                {"first_row", map.first_row},
                {"tiles_down", tiles_down},
                {"tiles_across", tiles_across},
                {"diagonal_order", tiling.diagonal_order}},
      .buffers = {writes("c", problem, map.outputs[0].slot)}};
  launch.add_formula("new_c", map.outputs[0].formula, problem);
  std::ranges::find(launch.buffers, "x0", &BufferArgument::name)->is_band = true;
  launch.define({{"TILE", tile},
                 {"PADDING", tiling.padding},
                 {"A_BY_COLUMNS", is_by_columns(a)},
                 {"SHEAR", shear},
                 {"UNIT_STRIDES", unit_strides}});

  // The parts of tiles that lie beyond the edges cost time too.
  const double bank_conflicts = tiling.padding == 0 ? 1.3 : 1;
  const double shared_sectors = is_aligned || shear > 0 ? 1 : 1.2;
  const Traffic traffic = {.bytes = real(launch.groups * tile * (2 * tile + shear) * element) *
                                    bank_conflicts * shared_sectors,
                           .groups = launch.groups,
                           .group_size = group_size,
                           .rounds = real(ceil_div(tiling.item_elements, 16)),
                           .access_bytes = element,
                           .line_bytes = tile * element,
                           .local_bytes = local_bytes};
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = estimated_seconds(traffic, target)};
}

/// A map of one input, which does not lie by columns as its one output does.
bool solves(const Problem& problem) {
  const auto* map = problem.as<Map>();
  if (map == nullptr || map->outputs.size() > 1 || problem.formula_inputs().size() != 1)
    return false;
  const Operand& a = problem.operands[problem.formula_inputs()[0]];
  const bool has_one_type = accumulator_of(a.type) == problem.value_type &&
                            accumulator_of(problem.result().type) == problem.value_type &&
                            !is_integer(a.type) && !is_fp8(a.type) &&
                            !is_fp8(problem.result().type);
  return has_one_type && !map->outputs[0].formula->reads(map->outputs[0].slot) &&
         problem.batch() == 1 && (a.is_mirrored() || (a.rows > 1 && !is_by_columns(a)));
}

std::vector<Tiling> starting_points(const Problem& /*problem*/, const Target& target) {
  std::vector<Tiling> configs;
  for (const int64_t tile : {16, 32, 64}) {
    for (const int64_t group_size : {128, 256}) {
      configs.push_back(
          {tile, tile * tile / (is_cpu(target) ? 1 : group_size), 1, 0, is_cpu(target) ? 0 : 32});
    }
  }
  return configs;
}

}  // namespace

const Family& transpose_family() {
  static const Family& family = family_of<Tiling>({.name = "transpose",
                                                   .version = 3,
                                                   .parameters = parameters(),
                                                   .solves = solves,
                                                   .plan = plan_of,
                                                   .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
