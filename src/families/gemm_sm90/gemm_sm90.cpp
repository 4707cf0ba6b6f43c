#include "families/gemm_sm90/gemm_sm90.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "families/gemm_sm90/tensors.hpp"
#include "families/gpu_model.hpp"
#include "families/matmul_launch.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace sm90 {
namespace {

struct Schedule {
  int64_t tile_m;
  int64_t consumers;
  int64_t stages;
  int64_t cluster;
  int64_t split_groups;

  int64_t tile_n() const { return 64 * consumers; }
  int64_t group_size() const { return 128 * consumers + 32; }
};

const ParameterTable<Schedule>& table() {
  static const ParameterTable<Schedule> parameters(
      "gemm_sm90", {
                       {"tile_m", &Schedule::tile_m, {64, 128, 192, 256}, 128},
                       // Warpgroups, each with 64 columns of the tile.
                       {"consumers", &Schedule::consumers, {1, 2, 3, 4}, 2},
                       {"stages", &Schedule::stages, {2, 3, 4, 5, 6, 8}, 3},
                       // Groups that share their loads of a.
                       {"cluster", &Schedule::cluster, {1, 2}, 1},
                       // As in the gemm family.
                       {"split_groups", &Schedule::split_groups, {0, 1, 2}, 0},
                   });
  return parameters;
}

constexpr int64_t kLineBytes = 128;
constexpr int64_t kMapsBytes = 3 * kLineBytes;

/// All that follows from a schedule, a problem and a device.
struct Geometry {
  Schedule schedule;
  Input a, b;
  std::optional<Tensor> c;  ///< Present if the copy engine may write it.
  KSplit split;
  int64_t maps_at;
  int64_t local_bytes;
  int64_t resident_groups;
  int64_t assignments;  ///< Each is a tile, or a split of one, for every group of a cluster.
  int64_t clusters;
};

std::optional<Refusal> check_problem(const Problem& problem, const Target& target) {
  if (target.device.ptx_architecture() != 90) {
    return Refusal{"it needs NVIDIA compute capability 9.0"};
  }
  const DType type = problem.a.type;
  if (size_of(type) > 2 && (type != DType::f32 || problem.mode != MathMode::tf32)) {
    return Refusal{"warpgroup instructions take f16, bf16, i8, and f32 in the tf32 mode"};
  }
  if (problem.batch_by_offsets) return Refusal{"the copy engine needs evenly spaced matrices"};
  const auto [least, most] = std::minmax({problem.m(), problem.n(), problem.k(), problem.batch()});
  if (least == 0 || most > INT32_MAX / 2) {
    return Refusal{"the copy engine needs extents from 1 to 2^30"};
  }
  return check_matmul_types(type, problem.c.type);
}

int64_t registers_of(const Schedule& schedule) { return schedule.tile_m / 2 + 40; }

/// A scheduler holds one warp of each consumer, and perhaps the producer.
int64_t groups_by_registers(const Schedule& schedule, const GpuModel& gpu) {
  const int64_t warps =
      gpu.registers_per_unit / (gpu.schedulers * gpu.warp * registers_of(schedule));
  return warps / (schedule.consumers + 1);
}

std::optional<Refusal> check_schedule(const Schedule& schedule, const Target& target,
                                      const GpuModel& gpu) {
  if (schedule.cluster > 1 && target.device.backend() != Backend::cuda) {
    return Refusal{"clusters need the CUDA back end"};
  }
  if (schedule.tile_m % (64 * schedule.cluster) != 0) {
    return Refusal{"tile_m must be a multiple of 64 * cluster"};
  }
  if (groups_by_registers(schedule, gpu) == 0) return Refusal{"the sums do not fit in registers"};
  return std::nullopt;
}

Geometry geometry_of(const Problem& problem, const Schedule& schedule, const Target& target,
                     const GpuModel& gpu) {
  Geometry geometry = {.schedule = schedule};
  const int64_t tiles = ceil_div(problem.m(), schedule.tile_m) *
                        ceil_div(problem.n(), schedule.tile_n() * schedule.cluster) *
                        problem.batch();
  geometry.split =
      split_k(problem, target, schedule.split_groups * gpu.units / (tiles * schedule.cluster),
              kLineBytes / size_of(problem.a.type));
  geometry.assignments = tiles * geometry.split.splits;

  // Scratch memory holds the partial sums, the tensor maps, and the packed inputs.
  geometry.maps_at = round_up(geometry.split.scratch_bytes, kLineBytes);
  geometry.a = input_of(problem.a, false, geometry.maps_at + kMapsBytes);
  geometry.b = input_of(transposed(problem.b), true,
                        geometry.maps_at + kMapsBytes + geometry.a.packed_bytes);
  if (size_of(problem.c.type) == 2 && access_bytes(problem.c) == kMaxAlignment) {
    geometry.c = tensor_by_columns(problem.c);
  }

  constexpr int64_t kAlignmentAndBarriers = 1536;
  const int64_t stage_bytes = (schedule.tile_m + schedule.tile_n()) * kLineBytes;
  const int64_t outbox_bytes = geometry.c ? 2 * schedule.tile_n() * kLineBytes : 0;
  geometry.local_bytes = schedule.stages * stage_bytes + outbox_bytes + kAlignmentAndBarriers;
  geometry.resident_groups = std::clamp(gpu.local_bytes_per_unit / (geometry.local_bytes + kKiB),
                                        int64_t{1}, groups_by_registers(schedule, gpu));
  geometry.clusters =
      std::min(geometry.assignments, geometry.resident_groups * gpu.units / schedule.cluster);
  return geometry;
}

double real(int64_t value) { return static_cast<double>(value); }

double estimated_seconds(const Problem& problem, const Geometry& geometry, const Target& target,
                         const GpuModel& gpu) {
  const Schedule& schedule = geometry.schedule;
  const int64_t bytes = size_of(problem.a.type);
  const int64_t groups = geometry.assignments * schedule.cluster;
  const double tile = real(schedule.tile_m * schedule.tile_n());

  // A step takes as long as its arithmetic, its reads of shared memory, its loads or their latency.
  const double loaded = real((schedule.tile_m / schedule.cluster + schedule.tile_n()) * kLineBytes);
  const double cache_rate =
      gpu.cache_bytes_per_cycle * std::clamp(real(gpu.units) / real(groups), 1.0, 2.0);
  const double step = std::max(
      {tile / 28, real((schedule.tile_m + 64) * schedule.consumers) * 1.25, loaded / cache_rate,
       1.5 * gpu.memory_latency_cycles / real((schedule.stages - 1) * geometry.resident_groups)});
  const bool is_sent = geometry.c && geometry.split.splits == 1;
  const double per_tile =
      real(geometry.split.depth * bytes / kLineBytes) * step + tile / (is_sent ? 24 : 6);
  const double compute = real(ceil_div(groups, gpu.units)) * per_tile;

  const double distinct =
      real(problem.batch()) * (real(problem.k()) * real((problem.m() + problem.n()) * bytes) +
                               real(problem.m()) * real(problem.n() * size_of(problem.c.type)));
  const double memory_rate = gpu.memory_bytes_per_cycle * real(gpu.units);
  const bool fits = distinct < real(target.device.limits.cache_bytes) / 2;
  const double moved_aside =
      real(3 * (geometry.a.packed_bytes + geometry.b.packed_bytes) + geometry.split.scratch_bytes);
  const double cycles = std::max(compute, fits ? 0 : distinct / memory_rate) +
                        moved_aside / memory_rate + 6 * gpu.memory_latency_cycles;
  const int launches = 1 + (geometry.a.pack ? 1 : 0) + (geometry.b.pack ? 1 : 0) +
                       (geometry.split.splits > 1 ? 1 : 0);
  return cycles / gpu.hertz + launches * gpu.launch_seconds;
}

Launch product_launch(const Problem& problem, const Geometry& geometry) {
  const Schedule& schedule = geometry.schedule;
  std::vector<Define> defines = matmul_defines(problem);
  defines.insert(defines.end(), {{"TILE_M", schedule.tile_m},
                                 {"CONSUMERS", schedule.consumers},
                                 {"STAGES", schedule.stages},
                                 {"CLUSTER_SIZE", schedule.cluster},
                                 {"A_ALONG_ROWS", geometry.a.along_rows},
                                 {"B_ALONG_ROWS", geometry.b.along_rows},
                                 {"A_PACKED", geometry.a.pack.has_value()},
                                 {"B_PACKED", geometry.b.pack.has_value()},
                                 {"C_VECTOR", output_vector(problem, 2)},
                                 {"C_BY_TENSOR_COPY", geometry.c.has_value()}});

  std::vector<int64_t> sizes = matmul_sizes(problem, {});
  const auto append = [&](const auto& more) { std::ranges::copy(more, std::back_inserter(sizes)); };
  append(
      tile_order(problem, schedule.tile_m, schedule.tile_n() * schedule.cluster, geometry.split));
  append(std::array{geometry.assignments, geometry.clusters});
  for (const Tensor& tensor :
       {geometry.a.tensor, geometry.b.tensor, geometry.c.value_or(Tensor{})}) {
    append(tensor);
  }
  const int64_t packed_at = geometry.maps_at + kMapsBytes;
  append(std::array{geometry.maps_at, packed_at, packed_at + geometry.a.packed_bytes});

  return {.kernel = {.name = "gemm_sm90",
                     .defines = std::move(defines),
                     .group_size = schedule.group_size(),
                     .local_bytes = geometry.local_bytes,
                     .resident_groups = geometry.resident_groups,
                     .needs_sm90a = true},
          .groups = geometry.clusters * schedule.cluster,
          .sizes = std::move(sizes)};
}

Planned plan(const Problem& problem, const Config& config, const Target& target) {
  Schedule schedule = {};
  if (auto refusal = table().read(config, schedule)) return *refusal;
  if (auto refusal = check_problem(problem, target)) return *refusal;
  const GpuModel gpu = gpu_model_of(target.device);
  if (auto refusal = check_schedule(schedule, target, gpu)) return *refusal;
  const Geometry geometry = geometry_of(problem, schedule, target, gpu);
  if (geometry.assignments > INT32_MAX) return Refusal{"it would have 2^31 tiles or more"};

  Plan result = {.scratch_bytes = geometry.maps_at + kMapsBytes + geometry.a.packed_bytes +
                                  geometry.b.packed_bytes,
                 .estimated_seconds = estimated_seconds(problem, geometry, target, gpu)};
  if (geometry.a.pack) result.launches.push_back(*geometry.a.pack);
  if (geometry.b.pack) result.launches.push_back(*geometry.b.pack);
  result.launches.push_back(product_launch(problem, geometry));
  if (geometry.split.splits > 1) {
    result.launches.push_back(sum_splits_launch(problem, target, geometry.split.splits));
  }
  return result;
}

bool suits(const Problem& problem, const Target& target) { return !check_problem(problem, target); }

std::vector<Config> starting_points(const Problem& /*problem*/, const Target& /*target*/) {
  constexpr auto kSchedules = std::to_array<Schedule>({
      {256, 2, 4, 2},
      {256, 2, 4, 1},
      {192, 2, 4, 1},
      {128, 2, 5, 2},
      {128, 2, 5, 1},
      {128, 1, 8, 1},
      {128, 1, 3, 1},
      {64, 2, 8, 1},
      {64, 1, 8, 1},
      {64, 1, 5, 1},
  });
  std::vector<Config> configs;
  for (Schedule schedule : kSchedules) {
    for (const int64_t split_groups : {0, 1}) {
      schedule.split_groups = split_groups;
      configs.push_back(table().write(schedule));
    }
  }
  return configs;
}

}  // namespace
}  // namespace sm90

const Family& gemm_sm90_family() {
  static const Family family = {.name = sm90::table().family(),
                                .version = 1,
                                .operation = Operation::matmul,
                                .parameters = sm90::table().parameters(),
                                .suits = sm90::suits,
                                .plan = sm90::plan,
                                .starting_points = sm90::starting_points};
  return family;
}

}  // namespace temper::impl
