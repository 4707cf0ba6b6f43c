#include "families/matmul/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace temper::impl {
namespace {

bool needs_wide_index(const Problem& problem) {
  // Kernels form indices up to a few tiles past a matrix's edge, without using them.
  constexpr double kOverhang = 4096;
  const auto reach = [&](int64_t extent, int64_t stride) {
    return (static_cast<double>(extent) + kOverhang) *
           static_cast<double>(std::max<int64_t>(std::abs(stride), 1));
  };
  return problem.first_row > INT32_MAX / 2 ||
         std::ranges::any_of(std::array{&problem.a, &problem.b, &problem.c},
                             [&](const Operand* operand) {
                               return reach(operand->rows, operand->row_stride) +
                                          reach(operand->cols, operand->col_stride) >
                                      INT32_MAX;
                             });
}

}  // namespace

std::optional<Refusal> check_matmul_types(DType input, DType output) {
  const bool widens = output == accumulator_of(input);
  if (is_integer(input) ? input == DType::i8 && widens : widens || output == input) return {};
  return Refusal{fmt::format(
      "there is no product from {} to {}; the output has the inputs' floating-point type, or is "
      "f32 for f16 and bf16, or i32 for i8",
      name_of(input), name_of(output))};
}

std::vector<Define> matmul_defines(const Problem& problem) {
  return {{"INPUT_TYPE", static_cast<int64_t>(problem.a.type)},
          {"OUTPUT_TYPE", static_cast<int64_t>(problem.c.type)},
          {"WIDE_INDEX", needs_wide_index(problem)},
          {"BATCH_BY_OFFSETS", problem.batch_by_offsets},
          {"ALPHA_IN_MEMORY", static_cast<int64_t>(problem.alpha)},
          {"BETA_IN_MEMORY", static_cast<int64_t>(problem.beta)},
          {"C_TRIANGLE", problem.c.is_plain() ? 0 : (problem.c.is_lower() ? 1 : 2)},
          {"C_HERMITIAN", problem.c.structure == Structure::hermitian}};
}

std::vector<int64_t> matmul_sizes(const Problem& problem, std::initializer_list<int64_t> own) {
  std::vector<int64_t> sizes = {problem.m(), problem.n(), problem.k(), problem.batch()};
  for (const Operand* operand : {&problem.a, &problem.b, &problem.c}) {
    sizes.insert(sizes.end(), {operand->row_stride, operand->col_stride, operand->batch_stride});
  }
  sizes.insert(sizes.end(), own);
  return sizes;
}

int64_t written_tiles(const Problem& problem, int64_t tiles_m, int64_t tiles_n) {
  const int64_t tiles = tiles_m * tiles_n;
  return problem.c.is_plain() ? tiles
                              : (tiles + tiles_m + tiles_n - std::gcd(tiles_m, tiles_n)) / 2;
}

KSplit split_k(const Problem& problem, const Target& target, int64_t wanted, int64_t granule) {
  if (target.forced_k_splits > 0) wanted = target.forced_k_splits;
  const int64_t elements = std::max<int64_t>(problem.m() * problem.n() * problem.batch(), 1);
  const int64_t value_bytes = size_of(accumulator_of(problem.a.type));
  const int64_t room = std::min<int64_t>(target.scratch_limit, INT32_MAX) / value_bytes / elements;
  const int64_t granules = std::max<int64_t>(ceil_div(problem.k(), granule), 1);
  const int64_t per_split = ceil_div(granules, std::max<int64_t>(std::min(wanted, room), 1));
  const int64_t splits = ceil_div(granules, per_split);
  return {.splits = splits,
          .depth = per_split * granule,
          .scratch_bytes = splits > 1 ? splits * elements * value_bytes : 0};
}

void append_tile_order(std::vector<int64_t>& sizes, const Problem& problem, int64_t tile_m,
                       int64_t tile_n, const KSplit& split) {
  // The groups that run at one time then cover a roughly square part of c.
  constexpr int64_t kBandRows = 2048;
  const int64_t tiles_m = std::max<int64_t>(ceil_div(problem.m(), tile_m), 1);
  const int64_t tiles_n = ceil_div(problem.n(), tile_n);
  const int64_t band = std::min(ceil_div(kBandRows, tile_m), tiles_m);
  const int64_t last_band = (tiles_m - 1) / band;
  for (const int64_t wanted :
       {tiles_m * tiles_n, band * tiles_n, band, tiles_m - last_band * band, split.splits}) {
    // A plan with no tiles is never launched, and one with too many is refused.
    const int64_t divisor = std::clamp<int64_t>(wanted, 1, INT32_MAX);
    const int64_t shift = 31 + static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
    sizes.insert(sizes.end(), {divisor, ceil_div(int64_t{1} << shift, divisor), shift});
  }
  sizes.insert(sizes.end(), {last_band, split.depth});
}

int64_t output_vector(const Problem& problem, int64_t limit) {
  if (problem.c.row_stride != 1 || !problem.c.is_plain()) return 1;
  return std::min({access_bytes(problem.c) / size_of(problem.c.type),
                   kMaxAlignment / size_of(accumulator_of(problem.a.type)), limit});
}

Launch sum_splits_launch(const Problem& problem, const Target& target, int64_t splits) {
  const DeviceLimits& limits = target.device.limits;
  const auto group_size = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(std::min<int64_t>(limits.max_work_group, 256))));
  const int64_t vector = output_vector(problem);
  const int64_t chunks = problem.m() * problem.n() * problem.batch() / vector;

  // Teams grow until the device is busy or each member has only one round of loads left.
  constexpr int64_t kLoadsInFlight = 4;
  constexpr int64_t kLargestTeam = 32;
  int64_t team = 1;
  while (team < std::min(group_size, kLargestTeam) && team * kLoadsInFlight < splits &&
         chunks * team < 2 * group_size * limits.compute_units) {
    team *= 2;
  }

  std::vector<Define> defines = matmul_defines(problem);
  defines.push_back({"C_VECTOR", vector});
  return {.kernel = {.name = "gemm_sum_splits",
                     .defines = std::move(defines),
                     .group_size = group_size,
                     .local_bytes = group_size * kMaxAlignment},
          .groups = ceil_div(chunks, group_size / team),
          .sizes = matmul_sizes(problem, {splits, team})};
}

}  // namespace temper::impl
