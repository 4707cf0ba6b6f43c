#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/tiled/geometry.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using namespace tiled;

ParameterTable<Tiling> parameters() {
  return {
      // The grid of work-items over a tile of c, and the elements that each one sums.
      {"threads_m", &Tiling::threads_m, {1, 2, 4, 8, 16, 32, 64}, 4},
      {"threads_n", &Tiling::threads_n, {1, 2, 4, 8, 16, 32, 64}, 4},
      {"item_m", &Tiling::item_m, {1, 2, 3, 4, 5, 6, 8, 12, 16, 32}, 2},
      {"item_n", &Tiling::item_n, {1, 2, 3, 4, 5, 6, 8, 12, 16}, 2},
      // The depth of one step through local memory.
      {"tile_k", &Tiling::tile_k, {4, 8, 16, 32, 64, 128, 256}, 8},
      // Copies of the grid that share each step, so that a small tile still fills a unit.
      {"slices", &Tiling::slices, {1, 2, 4, 8, 16, 32}, 1},
      // Steps in local memory with asynchronous copies; 0 copies through registers.
      {"async_stages", &Tiling::async_stages, {0, 2, 3, 4, 6}, 0},
      // Turn an input that runs along k as it is copied: dearer copies, fewer registers.
      {"transpose_a", &Tiling::transpose_a, {0, 1}, 1},
      {"transpose_b", &Tiling::transpose_b, {0, 1}, 1},
      // Multiply with the device's matrix or dot instruction, and not with plain multiply-adds.
      {"matrix_unit", &Tiling::matrix_unit, {0, 1}, 0},
      // Split k until each unit has about this many groups. Unlike a count of splits, this
      // carries over to other sizes and devices.
      {"split_groups", &Tiling::split_groups, {0, 1, 2, 3, 4, 6, 8, 12, 16}, 0},
  };
}

Launch launch_of(const Product& product, DType input, const Geometry& geometry,
                 const Target& target) {
  const Tiling& tiling = geometry.tiling;
  const Side& a = geometry.a;
  const Side& b = geometry.b;
  Launch launch = matmul_launch("gemm", product, geometry.groups, geometry.group_size(),
                                geometry.local_bytes, input);
  launch.kernel.resident_groups = geometry.resident_groups;
  add_tile_order(launch.sizes, product, tiling.tile_m(), tiling.tile_n(), geometry.split);
  // clang-format off
  launch.define({
      {"THREADS_M", tiling.threads_m},      {"THREADS_N", tiling.threads_n},
      {"ITEM_M", tiling.item_m},            {"ITEM_N", tiling.item_n},
      {"TILE_K", tiling.tile_k},            {"SLICES", tiling.slices},
      {"STAGES", tiling.stages()},          {"ASYNC_COPY", tiling.async()},
      {"A_RUN", a.run},                     {"B_RUN", b.run},
      {"A_CONJUGATED", a.conjugated},       {"B_CONJUGATED", b.conjugated},
      {"A_ALONG_K", a.along_k},             {"B_ALONG_K", b.along_k},
      {"A_UNIT_STRIDE", a.unit_stride},     {"B_UNIT_STRIDE", b.unit_stride},
      {"A_VECTOR", a.vector},               {"B_VECTOR", b.vector},
      {"A_LANES", a.lanes},                 {"B_LANES", b.lanes},
      {"A_LOCAL_ALONG_K", a.local_along_k}, {"B_LOCAL_ALONG_K", b.local_along_k},
      {"A_PITCH", a.pitch},                 {"B_PITCH", b.pitch},
      {"A_COPIES", a.copies},               {"B_COPIES", b.copies},
      {"A_STAGE_SIZE", a.stage_size},       {"B_STAGE_SIZE", b.stage_size},
      {"C_VECTOR", geometry.c_vector},      {"C_PITCH", geometry.c_pitch},
      {"PASSES", geometry.passes},          {"SUBTILE_GROUPS", geometry.subtile_groups},
      {"A_SWAPS_HALVES", a.swaps_halves},   {"B_SWAPS_HALVES", b.swaps_halves}});
  // clang-format on
  const Instruction* instruction = geometry.instruction;
  launch.define({{"ATOM", instruction != nullptr ? static_cast<int64_t>(instruction->atom) : 0}});
  if (instruction != nullptr) define_instruction(*instruction, target, launch);
  launch.define({{"DECODES", geometry.decoding ? 1 : 0}});
  if (geometry.decoding) {
    add_factors(product, launch);
    launch.define({{"ONES_SIZE", geometry.ones_size()}});
  }
  return launch;
}

Planned plan_of(const Product& product, const Tiling& tiling, const Target& target) {
  const GpuModel gpu = gpu_model_of(target.device);
  const Staged staged = staged_of(product);
  const auto outcome = geometry_of(staged, tiling, target, gpu);
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) return *refusal;
  const auto& geometry = std::get<Geometry>(outcome);

  const KSplit& split = geometry.split;
  Plan result = {.scratch_bytes = split.scratch_bytes,
                 .estimated_seconds = estimated_seconds(staged.product, geometry, gpu)};
  if (!target.is_burst) {
    result.estimated_seconds =
        sustained_seconds(result.estimated_seconds, staged.product, geometry, gpu);
  }
  if (target.only_estimates) {
    result.launches.push_back(
        outline_of_launch(geometry.groups, geometry.group_size(), geometry.local_bytes));
    return result;
  }
  result.launches.push_back(launch_of(product, staged.product.a().type, geometry, target));
  if (geometry.instruction != nullptr) result.relies_on = geometry.instruction->name;
  if (split.splits > 1) result.launches.push_back(sum_splits_launch(product, target, split.splits));
  return result;
}

bool suits(const Product& /*product*/, const Target& target) {
  return !is_cpu(target) && !quirks_of(target.device.strings).needs_simple_kernels;
}

}  // namespace

const Family& gemm_family() {
  static const Family& family = family_of<Tiling>({.name = "gemm",
                                                   .version = 1,
                                                   .parameters = parameters(),
                                                   .solves = is_plain_or_quantized_product,
                                                   .suits = suits,
                                                   .plan = plan_of,
                                                   .starting_points = promising_tilings});
  return family;
}

}  // namespace temper::impl
