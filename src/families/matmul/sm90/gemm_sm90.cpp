#include <algorithm>

#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/sm90/geometry.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using namespace sm90;

ParameterTable<Schedule> parameters() {
  return {
      {"tile_m",
       &Schedule::tile_m,
       {16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256},
       64},
      // Warpgroups, each with 64 columns of the tile.
      {"consumers", &Schedule::consumers, {1, 2, 3, 4}, 2},
      {"stages", &Schedule::stages, {2, 3, 4, 5, 6, 7, 8, 10, 12}, 3},
      // Groups that share their loads of one input.
      {"cluster", &Schedule::cluster, {1, 2}, 1},
      // Compute the transposed product, since the kernel can do more for b than for a.
      {"swap_inputs", &Schedule::swap_inputs, {0, 1}, 0},
      // Cut k until each unit has about this many groups. For one, that may be by stream-K.
      {"split_groups", &Schedule::split_groups, {0, 1, 2}, 0},
  };
}

std::optional<Refusal> check_problem(const Product& product, const Target& target) {
  if (!capabilities_of(target.device).sm90a) {
    return Refusal{"it needs NVIDIA compute capability 9.0, and under CUDA NVRTC 12 or later"};
  }
  const DType type = product.a().type;
  const bool is_quantized = is_quantized_product(product);
  if (is_quantized && product.b().type == DType::f32) {
    return Refusal{"warpgroup instructions take no f32 beside a quantised factor"};
  }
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
  return is_quantized ? std::nullopt : check_matmul_types(product);
}

/// In the order of kernels/matmul/sm90/tensor_map.h.
std::vector<TensorMap> maps_of(const Geometry& geometry) {
  std::vector<TensorMap> maps;
  const auto add = [&](const Input& input, int64_t tile_rows, int64_t sharers) {
    maps.push_back(map_for(input, tile_rows, sharers));
    maps.push_back(map_for(input, (input.rows() - 1) % tile_rows + 1, sharers));
  };
  add(geometry.a, geometry.schedule.tile_m, geometry.groups_across);
  add(geometry.b, geometry.schedule.tile_n(), geometry.groups_down);
  if (geometry.c.map) maps.push_back(*geometry.c.map);
  return maps;
}

/// While the other input is read again and again.
bool is_read_once(const Operand& input, int64_t own_tiles, int64_t other_tiles) {
  return other_tiles == 1 && own_tiles > 1 && (input.batch == 1 || input.batch_stride != 0);
}

/// The next kernel's groups would crowd onto any units that this one leaves free.
bool starts_next_early(const Geometry& geometry, int64_t units) {
  return geometry.split.splits == 1 && geometry.resident_groups == 1 &&
         10 * geometry.groups() >= 8 * units;
}

/// On a short product, prefetching costs more than it gains.
int64_t prefetched_depth(const Geometry& geometry) {
  constexpr int64_t kSteps = 6, kLeastSteps = 24;
  const int64_t step_depth = geometry.step.depth;
  return geometry.split.depth >= kLeastSteps * step_depth ? kSteps * step_depth : 0;
}

Launch product_launch(const Product& product, const Geometry& geometry, Backend backend,
                      int64_t units) {
  const Schedule& schedule = geometry.schedule;
  const TensorMap c = geometry.c.map.value_or(TensorMap{});
  Launch launch = matmul_launch("gemm_sm90", product, geometry.groups(), geometry.group_size(),
                                geometry.local_bytes);
  launch.kernel.resident_groups = geometry.resident_groups;
  launch.kernel.needs_sm90a = true;
  launch.takes_flags = true;
  launch.define({{"TILE_M", schedule.tile_m},
                 {"TILE_K", geometry.step.depth},
                 {"B_LINE_BYTES", geometry.step.b_line_bytes},
                 {"LOADED_K", geometry.step.loaded_depth},
                 {"LOADED_BYTES", geometry.step.loaded_bytes},
                 {"IS_QUANTIZED", is_quantized_product(product)},
                 {"DECODES", decodes(product)},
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
                 {"A_PACKED", geometry.a.packed_bytes > 0},
                 {"B_PACKED", geometry.b.packed_bytes > 0},
                 {"B_IN_REGISTERS", geometry.b_in_registers},
                 {"CONSUMER_REGISTERS", geometry.traded_registers},
                 {"PRODUCER_REGISTERS", schedule.consumers == 2 ? 40 : 32},
                 {"C_VECTOR", geometry.c.by_rows ? 1 : output_vector(product, 2)},
                 {"STORE_SETS", geometry.store_sets},
                 {"C_BY_ROWS", geometry.c.by_rows},
                 {"C_ACCESS_BYTES", access_bytes(product.c())},
                 {"C_BY_TMA", geometry.c.map.has_value()}});
  if (is_quantized_product(product)) {
    add_scales(product, launch);
    launch.define({{"CODE_TYPE", static_cast<int64_t>(product.b().type)},
                   {"SUMMING", static_cast<int64_t>(geometry.step.summing)},
                   {"A_SCALE_ROWS", rows_per_scale(product, schedule)}});
  }

  add_tile_order(launch.sizes, product, schedule.tile_m * geometry.groups_down,
                 schedule.tile_n() * geometry.groups_across, geometry.split);
  std::vector<TensorMap> maps = maps_of(geometry);
  const Tail& tail = geometry.tail;
  launch.sizes.add("tail", "Tail",
                   {{"tiles", tail.tiles},
                    {"helpers", tail.helpers},
                    {"parts", tail.parts},
                    {"owner_depth", tail.owner_depth},
                    {"helper_depth", tail.helper_depth},
                    {"first_turn", (geometry.assignments - tail.tiles) / geometry.clusters}});
  launch.sizes.add(
      {{"uncut_assignments", geometry.assignments - tail.tiles},
       {"shares_b", geometry.groups_down > 1},
       {"starts_next_early", starts_next_early(geometry, units)},
       {"prefetched_depth", prefetched_depth(geometry)},
       {"a_edge_lines", maps[1].tensor.box_lines},
       {"b_edge_lines", maps[3].tensor.box_lines},
       {"a_is_read_once", is_read_once(product.a(), geometry.tiles_m, geometry.tiles_n)},
       {"b_is_read_once", is_read_once(product.b(), geometry.tiles_n, geometry.tiles_m)},
       {"clusters", geometry.clusters},
       // In bytes, within scratch memory.
       {"maps_at", geometry.maps_at},
       {"packed_a_at", geometry.a.map.scratch_offset},
       {"packed_b_at", geometry.b.map.scratch_offset}});
  for (const auto& [name, tensor] : {std::pair{"a_tensor", maps[0].tensor},
                                     {"b_tensor", maps[2].tensor},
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
  if (backend == Backend::cuda) launch.tensor_maps = std::move(maps);
  return launch;
}

/// The rows of a to take at a time, so that a packed panel of it fits in scratch memory.
int64_t panel_rows(const Product& product, const Geometry& whole, const Target& target) {
  constexpr int64_t kMostPanels = 32;
  const int64_t tile_m = whole.schedule.tile_m;
  const int64_t room = target.scratch_limit - (whole.scratch_bytes - whole.a.packed_bytes);
  if (whole.a.packed_bytes == 0 || whole.a.packed_bytes <= room || whole.split.splits > 1 ||
      !product.c().is_plain() || product.matmul().a_scales != kNoSlot)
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
  const GpuModel gpu = gpu_model_of(target.device);
  const Product stored = schedule.swap_inputs != 0 ? transposed_product(asked) : asked;
  const Product product = as_multiplied(stored);
  if (schedule.swap_inputs == 0 && is_narrow(product.b().type) && is_quantized_product(product))
    return Refusal{"weights are decoded only with swap_inputs"};
  const Geometry whole = geometry_of(product, schedule, target, gpu);
  if (whole.resident_groups == 0) return Refusal{"the sums do not fit in registers"};
  if (whole.assignments > INT32_MAX) return Refusal{"it would have 2^31 tiles or more"};

  const int64_t rows = panel_rows(product, whole, target);
  if (target.only_estimates && rows == product.m()) {
    Plan outline = {.scratch_bytes = whole.scratch_bytes, .estimated_seconds = whole.seconds};
    outline.launches.push_back(
        outline_of_launch(whole.groups(), whole.group_size(), whole.local_bytes));
    return outline;
  }
  // In panels, partial sums would displace the packed b.
  schedule.split_groups = 0;
  const Target panel_target = {target.device, target.scratch_limit, /*forced_k_splits=*/1};
  Plan result;
  for (int64_t row = 0; row < product.m(); row += rows) {
    Product panel = product;
    const MatMul& slots = product.matmul();
    panel.operands[slots.a].rows = panel.operands[slots.c].rows = std::min(rows, product.m() - row);
    const Geometry geometry =
        rows < product.m() ? geometry_of(panel, schedule, panel_target, gpu) : whole;
    const auto add = [&](Launch launch) {
      for (BufferArgument& buffer : launch.buffers) {
        if (buffer.slot == slots.b || buffer.slot == slots.b_scales ||
            buffer.use == BufferArgument::Use::scalar)
          continue;
        buffer.shift = row * buffer.operand.row_stride;
      }
      result.launches.push_back(std::move(launch));
    };
    if (geometry.b.packed_bytes > 0 && row == 0)
      add(pack_launch(panel, TensorMap::Place::b, geometry.b));
    if (geometry.a.packed_bytes > 0) {
      Product unpacked = panel;
      unpacked.operands[slots.a].type = stored.a().type;
      add(pack_launch(unpacked, TensorMap::Place::a, geometry.a));
    }
    add(product_launch(panel, geometry, target.device.backend(), gpu.units));
    if (geometry.split.splits > 1) {
      add(sum_splits_launch(geometry.c.by_rows ? transposed_product(panel) : panel, target,
                            geometry.split.splits));
    }
    result.scratch_bytes = std::max(result.scratch_bytes, geometry.scratch_bytes);
    result.estimated_seconds += geometry.seconds;
  }
  return result;
}

bool suits(const Product& product, const Target& target) { return !check_problem(product, target); }

}  // namespace

const Family& gemm_sm90_family() {
  static const Family& family = family_of<Schedule>({.name = "gemm_sm90",
                                                     .version = 1,
                                                     .parameters = parameters(),
                                                     .solves = is_plain_or_quantized_product,
                                                     .suits = suits,
                                                     .plan = plan_of,
                                                     .starting_points = promising_schedules});
  return family;
}

}  // namespace temper::impl
