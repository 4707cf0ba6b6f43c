#include "families/matmul/instructions.hpp"
#include "families/matmul/launch.hpp"
#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/skinny/geometry.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using namespace skinny;

ParameterTable<Tiling> parameters() {
  return {
      // They share the tile's rows and columns, and each takes so many runs of 32 values at a time.
      {"warps", &Tiling::warps, {2, 4, 8, 12, 16}, 4},
      {"runs", &Tiling::runs, {4, 8}, 8},
      // Of 16 rows, in a tile. It takes fewer where that shares the rows out more evenly.
      {"most_strips", &Tiling::most_strips, {1, 2, 4, 8, 16}, 4},
      {"tile_n", &Tiling::tile_n, {8, 16}, 8},
      // Strips in each warp's ring.
      {"stages", &Tiling::stages, {2, 3, 4}, 2},
  };
}

/// For a's codes in b's type. Null unless it is NVIDIA's.
const Instruction* instruction_of(Product product, const Target& target) {
  product.operands[product.matmul().a].type = product.b().type;
  const Instruction* instruction = instruction_for(product, target);
  const bool fits = instruction != nullptr && instruction->atom == Instruction::Atom::ldmatrix;
  return fits ? instruction : nullptr;
}

std::optional<Refusal> check_problem(const Product& product, const Target& target) {
  if (!is_narrow(product.b().type) || instruction_of(product, target) == nullptr)
    return Refusal{"it needs a b of f16 or bf16, and NVIDIA's matrix units"};
  if (product.a().col_stride != 1 || product.b().row_stride != 1 || product.batch_by_offsets)
    return Refusal{"it needs evenly spaced matrices that run along k"};
  if (access_bytes(as_bytes(product.a())) < 4 || access_bytes(product.b()) < kMaxAlignment)
    return Refusal{"a's rows must be aligned to 4 bytes, and b's columns to 16"};
  return std::nullopt;
}

Launch launch_of(const Product& product, const Geometry& geometry) {
  const Tiling& tiling = geometry.tiling;
  const int64_t tile_m = geometry.strips * kStripRows;
  Launch launch = matmul_launch("gemm_skinny", product, geometry.groups, geometry.group_size(),
                                geometry.local_bytes, product.b().type);
  launch.kernel.resident_groups = geometry.resident_groups;
  launch.takes_scratch = false;
  add_tile_order(launch.sizes, product, tile_m, tiling.tile_n, {});
  launch.sizes.add({{"tile_m", tile_m},
                    {"first_stages", tiling.stages - 1},
                    {"row_bytes", as_bytes(product.a()).cols}});
  add_scales(product, launch);
  launch.define({{"CODE_TYPE", static_cast<int64_t>(product.a().type)},
                 {"TILE_N", tiling.tile_n},
                 {"RUNS", tiling.runs},
                 {"STAGES", tiling.stages},
                 {"PART_BYTES", geometry.part_bytes},
                 {"A_PITCH", geometry.pitch},
                 {"COPY_BYTES", geometry.copy_bytes}});
  return launch;
}

Planned plan_of(const Product& product, const Tiling& tiling, const Target& target) {
  if (auto refusal = check_problem(product, target)) return *refusal;
  if (tiling.runs * kRun < traits(product.a().type).block_values)
    return Refusal{"a warp takes whole blocks"};
  const GpuModel gpu = gpu_model_of(target.device);
  const Geometry geometry = geometry_of(product, tiling, gpu);
  if (!is_cpu(target) && geometry.registers * geometry.group_size() > gpu.registers_per_unit)
    return Refusal{"the warps' parts of b do not fit in registers"};
  const Instruction& instruction = *instruction_of(product, target);
  Launch launch = launch_of(product, geometry);
  define_instruction(instruction, target, launch);
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = estimated_seconds(product, geometry, gpu),
              .relies_on = instruction.name};
}

/// A CPU runs it only in tests.
bool suits(const Product& product, const Target& target) {
  return !is_cpu(target) && product.n() <= 64 && !check_problem(product, target);
}

/// The last two fit a unit with 100 KiB of local memory.
std::vector<Tiling> starting_points(const Problem& problem, const Target& /*target*/) {
  const int64_t tile_n = problem.n() > 8 ? 16 : 8;
  return {{16, 8, 4, tile_n, 2}, {16, 4, 4, tile_n, 3}, {8, 8, 16, tile_n, 3}, {8, 8, 8, tile_n, 2},
          {8, 8, 4, tile_n, 3},  {8, 4, 4, tile_n, 3},  {4, 8, 8, tile_n, 3}};
}

}  // namespace

const Family& gemm_skinny_family() {
  static const Family& family = family_of<Tiling>({.name = "gemm_skinny",
                                                   .parameters = parameters(),
                                                   .solves = is_quantized_product,
                                                   .suits = suits,
                                                   .plan = plan_of,
                                                   .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
