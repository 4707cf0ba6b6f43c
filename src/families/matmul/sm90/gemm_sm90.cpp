#include <algorithm>

#include "families/matmul/sm90/geometry.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using namespace sm90;

ParameterTable<Schedule> parameters() {
  return {
      {"tile_m", &Schedule::tile_m, {64, 128, 192, 256}, 64},
      // Warpgroups, each with 64 columns of the tile.
      {"consumers", &Schedule::consumers, {1, 2, 3, 4}, 2},
      {"stages", &Schedule::stages, {2, 3, 4, 5, 6, 8, 12}, 3},
      // Groups that share their loads of a.
      {"cluster", &Schedule::cluster, {1, 2}, 1},
      // Compute the transposed product, since the kernel can do more for b than for a.
      {"swap_inputs", &Schedule::swap_inputs, {0, 1}, 0},
      // As in the gemm family.
      {"split_groups", &Schedule::split_groups, {0, 1, 2}, 0},
  };
}

std::optional<Refusal> check_problem(const Product& product, const Target& target) {
  if (!capabilities_of(target.device).sm90a) {
    return Refusal{"it needs NVIDIA compute capability 9.0, and under CUDA NVRTC 12 or later"};
  }
  const DType type = product.a().type;
  if (size_of(type) > 2 && (type != DType::f32 || product.mode == MathMode::standard)) {
    return Refusal{"warpgroup instructions take f16, bf16, i8, and f32 in the tf32 or split mode"};
  }
  if (is_three_tf32(product) && product.k() < 128) {
    return Refusal{"a split product matches f32's accuracy only from a k of 128"};
  }
  if (product.batch_by_offsets) return Refusal{"TMA needs evenly spaced matrices"};
  const auto [least, most] = std::minmax({product.m(), product.n(), product.k(), product.batch()});
  if (least == 0 || most > INT32_MAX / 2) {
    return Refusal{"TMA needs extents from 1 to 2^30"};
  }
  return check_matmul_types(product);
}

Launch product_launch(const Product& product, const Geometry& geometry, Backend backend) {
  const Schedule& schedule = geometry.schedule;
  const TensorMap c = geometry.c.value_or(TensorMap{});
  Launch launch = matmul_launch("gemm_sm90", product, geometry.clusters * schedule.cluster,
                                128 * schedule.consumers + (geometry.trades_registers ? 128 : 32),
                                geometry.local_bytes);
  launch.kernel.resident_groups = geometry.resident_groups;
  launch.kernel.needs_sm90a = true;
  launch.define({{"TILE_M", schedule.tile_m},
                 {"CONSUMERS", schedule.consumers},
                 {"STAGES", schedule.stages},
                 {"CLUSTER_SIZE", schedule.cluster},
                 {"THREE_TF32", is_three_tf32(product)},
                 {"MAPS_FROM_HOST", backend == Backend::cuda},
                 {"A_ELEMENT", static_cast<int64_t>(geometry.a.map.element)},
                 {"B_ELEMENT", static_cast<int64_t>(geometry.b.map.element)},
                 {"C_ELEMENT", static_cast<int64_t>(c.element)},
                 {"A_ALONG_ROWS", geometry.a.along_rows},
                 {"B_ALONG_ROWS", geometry.b.along_rows},
                 {"A_PACKED", geometry.a.pack.has_value()},
                 {"B_PACKED", geometry.b.pack.has_value()},
                 {"B_IN_REGISTERS", geometry.b_in_registers},
                 {"TRADES_REGISTERS", geometry.trades_registers},
                 {"C_VECTOR", output_vector(product, 2)},
                 {"C_BY_TMA", geometry.c.has_value()}});

  add_tile_order(launch.sizes, product, schedule.tile_m, schedule.tile_n() * schedule.cluster,
                 geometry.split);
  launch.sizes.add({{"assignments", geometry.assignments},
                    {"clusters", geometry.clusters},
                    // In bytes, within scratch memory.
                    {"maps_at", geometry.maps_at},
                    {"packed_a_at", geometry.a.map.scratch_offset},
                    {"packed_b_at", geometry.b.map.scratch_offset}});
  for (const auto& [name, tensor] : {std::pair{"a_tensor", geometry.a.map.tensor},
                                     {"b_tensor", geometry.b.map.tensor},
                                     {"c_tensor", c.tensor}}) {
    launch.sizes.add(name, "Tensor",
                     {{"length", tensor.length},
                      {"lines", tensor.lines},
                      {"matrices", tensor.matrices},
                      {"line_bytes", tensor.line_bytes},
                      {"matrix_bytes", tensor.matrix_bytes},
                      {"box_length", tensor.box_length},
                      {"box_lines", tensor.box_lines}});
  }
  if (backend == Backend::cuda) {
    launch.tensor_maps = {geometry.a.map, geometry.b.map};
    if (geometry.c) launch.tensor_maps.push_back(c);
  }
  return launch;
}

Product transposed_product(Product product) {
  auto& slots = std::get<MatMul>(product.kind);
  std::swap(slots.a, slots.b);
  for (Operand& operand : product.operands) operand = transposed(operand);
  return product;
}

/// The rows of a to take at a time, so that a packed panel of it fits in scratch memory.
int64_t panel_rows(const Product& product, const Geometry& whole, const Target& target) {
  constexpr int64_t kMostPanels = 32;
  const int64_t tile_m = whole.schedule.tile_m;
  const int64_t room = target.scratch_limit - (whole.scratch_bytes - whole.a.packed_bytes);
  if (!whole.a.pack || whole.a.packed_bytes <= room || whole.split.splits > 1 ||
      !product.c().is_plain())
    return product.m();
  const int64_t tile_bytes = tile_m * whole.a.map.tensor.line_bytes * whole.a.map.tensor.matrices;
  const int64_t tiles = ceil_div(product.m(), tile_m);
  if (room / tile_bytes * kMostPanels < tiles) return product.m();
  return ceil_div(tiles, ceil_div(tiles, room / tile_bytes)) * tile_m;
}

Planned plan_of(const Product& asked, Schedule schedule, const Target& target) {
  if (auto refusal = check_problem(asked, target)) return *refusal;
  if (schedule.cluster > 1 && !capabilities_of(target.device).clusters) {
    return Refusal{"clusters need the CUDA back end"};
  }
  if (schedule.tile_m % (64 * schedule.cluster) != 0) {
    return Refusal{"tile_m must be a multiple of 64 * cluster"};
  }
  const GpuModel gpu = gpu_model_of(target.device);
  const Product product = schedule.swap_inputs != 0 ? transposed_product(asked) : asked;
  const Geometry whole = geometry_of(product, schedule, target, gpu);
  if (whole.resident_groups == 0) return Refusal{"the sums do not fit in registers"};
  if (whole.assignments > INT32_MAX) return Refusal{"it would have 2^31 tiles or more"};

  const int64_t rows = panel_rows(product, whole, target);
  if (rows < product.m()) schedule.split_groups = 0;  // Partial sums would displace the packed b.
  Plan result;
  for (int64_t row = 0; row < product.m(); row += rows) {
    Product panel = product;
    const MatMul& slots = product.matmul();
    panel.operands[slots.a].rows = panel.operands[slots.c].rows = std::min(rows, product.m() - row);
    const Geometry geometry = geometry_of(panel, schedule, target, gpu);
    const auto add = [&](Launch launch) {
      for (BufferArgument& buffer : launch.buffers) {
        if (buffer.slot == slots.b || buffer.use == BufferArgument::Use::scalar) continue;
        buffer.shift = row * buffer.operand.row_stride;
      }
      result.launches.push_back(std::move(launch));
      result.estimated_seconds += gpu.launch_seconds;
    };
    if (geometry.b.pack && row == 0) add(*geometry.b.pack);
    if (geometry.a.pack) add(*geometry.a.pack);
    add(product_launch(panel, geometry, target.device.backend()));
    if (geometry.split.splits > 1) add(sum_splits_launch(panel, target, geometry.split.splits));
    result.scratch_bytes = std::max(result.scratch_bytes, geometry.scratch_bytes);
    result.estimated_seconds += estimated_seconds(panel, geometry, gpu);
  }
  return result;
}

bool suits(const Product& product, const Target& target) { return !check_problem(product, target); }

std::vector<Schedule> starting_points(const Product& product, const Target& /*target*/) {
  constexpr auto kSchedules = std::to_array<Schedule>({
      {256, 2, 4, 2},
      {256, 2, 4, 1},
      {192, 2, 4, 1},
      {128, 2, 5, 1},
      {128, 2, 4, 1},
      {128, 1, 8, 1},
      {128, 1, 3, 1},
      {64, 3, 4, 1},
      {64, 2, 6, 1},
      {64, 1, 8, 1},
      {64, 1, 5, 1},
  });
  std::vector<Schedule> configs;
  for (Schedule schedule : kSchedules) {
    for (const int64_t swap_inputs : {0, 1}) {
      if (swap_inputs == 1 && product.a().type != DType::f32) continue;
      for (const int64_t split_groups : {0, 1}) {
        schedule.swap_inputs = swap_inputs;
        schedule.split_groups = split_groups;
        configs.push_back(schedule);
      }
    }
  }
  return configs;
}

}  // namespace

const Family& gemm_sm90_family() {
  static const Family& family = family_of<Schedule>({.name = "gemm_sm90",
                                                     .version = 1,
                                                     .parameters = parameters(),
                                                     .solves = is_plain_product,
                                                     .suits = suits,
                                                     .plan = plan_of,
                                                     .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
