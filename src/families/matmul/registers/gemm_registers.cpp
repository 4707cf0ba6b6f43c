#include <algorithm>

#include "families/matmul/registers/geometry.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using namespace registers;

ParameterTable<Tiling> parameters() {
  return {
      // The grid of work-items over a tile of c, and the elements that each one sums.
      {"threads_m", &Tiling::threads_m, {1, 2, 4, 8, 16, 32, 64}, 4},
      {"threads_n", &Tiling::threads_n, {1, 2, 4, 8, 16}, 4},
      {"item_m", &Tiling::item_m, {1, 2, 4, 8, 16}, 2},
      {"item_n", &Tiling::item_n, {1, 2, 4, 8, 16}, 2},
      // The values of k in one turn of the loop.
      {"tile_k", &Tiling::tile_k, {1, 2, 4, 8, 16}, 2},
      // So many items share their loads of b; 0 for none.
      {"sub_group", &Tiling::sub_group, {0, 8, 16, 32, 64}, 0},
      // Multiply with packed dot products.
      {"dot", &Tiling::dot, {0, 1}, 0},
      // As for gemm.
      {"split_groups", &Tiling::split_groups, {0, 1, 2, 4, 8, 16, 32}, 0},
  };
}

Launch launch_of(const Product& product, const Geometry& geometry, const Target& target) {
  const Tiling& tiling = geometry.tiling;
  const Side& a = geometry.a;
  const Side& b = geometry.b;
  Launch launch = matmul_launch("gemm_registers", product, geometry.groups, tiling.group_size());
  launch.kernel.sub_group_size = tiling.sub_group;
  add_tile_order(launch.sizes, product, tiling.tile_m(), tiling.tile_n(), geometry.split);
  // clang-format off
  launch.define({
      {"THREADS_M", tiling.threads_m},          {"THREADS_N", tiling.threads_n},
      {"ITEM_M", tiling.item_m},                {"ITEM_N", tiling.item_n},
      {"TILE_K", tiling.tile_k},                {"LANES", geometry.lanes},
      {"A_RUN", geometry.run},                  {"B_ROWS", b.rows},
      {"A_CONJUGATED", product.a().conjugated}, {"B_CONJUGATED", product.b().conjugated},
      {"A_ALONG_K", a.along_k},                 {"B_ALONG_K", b.along_k},
      {"A_VECTOR", a.vector},                   {"B_VECTOR", b.vector},
      {"A_BLOCK_READS", a.block_reads},         {"B_BLOCK_READS", b.block_reads},
      {"C_VECTOR", output_vector(product, geometry.run)}});
  // clang-format on
  if (geometry.dot != nullptr) {
    define_instruction(*geometry.dot, target, launch);
  } else {
    launch.define({{"ATOM_K", 1}});
  }
  return launch;
}

Planned plan_of(const Product& product, const Tiling& tiling, const Target& target) {
  const auto outcome = geometry_of(product, tiling, target);
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) return *refusal;
  const auto& geometry = std::get<Geometry>(outcome);

  Plan result = {.launches = {launch_of(product, geometry, target)},
                 .scratch_bytes = geometry.split.scratch_bytes,
                 .estimated_seconds = estimated_seconds(product, geometry, target)};
  if (tiling.sub_group > 0) result.relies_on = "sub-groups";
  if (geometry.dot != nullptr) result.relies_on = geometry.dot->name;
  if (geometry.split.splits > 1) {
    result.launches.push_back(sum_splits_launch(product, target, geometry.split.splits));
  }
  return result;
}

/// Every pairing of a few sound grids and items.
std::vector<Tiling> sound_tilings(int64_t tile_k, int64_t sub_group, int64_t dot) {
  using Shape = std::pair<int64_t, int64_t>;
  constexpr Shape kGrids[] = {{32, 8}, {16, 8}, {8, 8}, {64, 1}, {16, 2}, {4, 16}, {4, 4}};
  constexpr Shape kItems[] = {{8, 8}, {8, 4}, {4, 8}, {4, 4}, {2, 8}, {4, 2}, {2, 2}, {1, 1}};
  std::vector<Tiling> tilings;
  for (const auto& [threads_m, threads_n] : kGrids) {
    for (const auto& [item_m, item_n] : kItems) {
      tilings.push_back({threads_m, threads_n, item_m, item_n, tile_k, sub_group, dot, 0});
    }
  }
  return tilings;
}

/// The tiling with the splitting that the cost model likes best, and its time.
std::optional<std::pair<double, Tiling>> best_split(const Product& product, Tiling tiling,
                                                    const Target& target) {
  std::optional<std::pair<double, Tiling>> best;
  for (const int64_t split_groups : {0, 4, 16}) {
    tiling.split_groups = split_groups;
    const auto outcome = geometry_of(product, tiling, target);
    const auto* geometry = std::get_if<Geometry>(&outcome);
    if (geometry == nullptr || tiling.group_size() > target.device.limits.max_work_group) break;
    const double seconds = estimated_seconds(product, *geometry, target);
    if (!best || seconds < best->first) best = {seconds, tiling};
  }
  return best;
}

/// The best few with and without each of sub-groups and dot products, which a driver may fail at.
std::vector<Tiling> starting_points(const Product& product, const Target& target) {
  constexpr size_t kOfEachKind = 4;
  const Hardware& hardware = target.device.hardware;
  const int64_t sub_group = hardware.smallest_warp > 0 ? hardware.smallest_warp : hardware.warp;
  const int64_t load_depth = kMaxAlignment / size_of(product.a().type);
  std::vector<Tiling> tilings;
  for (const auto& [size, dot] :
       {std::pair<int64_t, int64_t>{0, 0}, {0, 1}, {sub_group, 0}, {sub_group, 1}}) {
    if (size != 0 && !std::ranges::count(std::array{8, 16, 32, 64}, size)) continue;
    std::vector<std::pair<double, Tiling>> ranked;
    for (const int64_t tile_k : {std::max<int64_t>(load_depth / 2, 1), load_depth,
                                 std::min<int64_t>(2 * load_depth, 16)}) {
      for (const Tiling& tiling : sound_tilings(tile_k, size, dot)) {
        if (const auto best = best_split(product, tiling, target)) ranked.push_back(*best);
      }
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, Tiling>::first);
    ranked.resize(std::min(ranked.size(), kOfEachKind));
    for (const auto& [seconds, tiling] : ranked) tilings.push_back(tiling);
  }
  return tilings;
}

bool suits(const Product& /*product*/, const Target& target) {
  const Hardware& hardware = target.device.hardware;
  return !is_cpu(target) && !quirks_of(target.device.strings).needs_simple_kernels &&
         (!hardware.local_memory_pays || hardware.first_cache_bytes_per_cycle > 0);
}

}  // namespace

const Family& gemm_registers_family() {
  static const Family& family = family_of<Tiling>({.name = "gemm_registers",
                                                   .version = 1,
                                                   .parameters = parameters(),
                                                   .solves = is_plain_product,
                                                   .suits = suits,
                                                   .plan = plan_of,
                                                   .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
