#include "families/matmul/registers/geometry.hpp"

#include <algorithm>
#include <optional>

namespace temper::impl::registers {
namespace {

constexpr int64_t kWordBytes = 4;

std::optional<Refusal> check_sub_group(const Tiling& tiling, const DeviceInfo& device) {
  if (tiling.sub_group == 0) return std::nullopt;
  if (!device.extensions.sub_groups) return Refusal{"the device has no sub-groups"};
  if (tiling.threads_m % tiling.sub_group != 0) return Refusal{"sub_group must divide threads_m"};
  if (device.extensions.required_sub_group_size) {
    if (tiling.sub_group >= device.hardware.smallest_warp) return std::nullopt;
    return Refusal{"the device has no sub-groups so small"};
  }
  // A sub-group may then be wider, which does no harm while all its items have the same columns.
  if (tiling.threads_n == 1 && tiling.sub_group <= device.hardware.warp) return std::nullopt;
  return Refusal{
      "where the driver chooses the size of sub-groups, threads_n must be 1 and sub_group at most "
      "a warp"};
}

/// `operand` has k as its columns, and an item loads `run` adjacent ones of its `rows`.
Side side_of(const Operand& operand, int64_t rows, int64_t run, int64_t tile_k) {
  const bool along_k = transpose_of(operand) != Transpose::none;
  const bool is_adjacent = (along_k ? operand.col_stride : operand.row_stride) == 1;
  const int64_t widest = is_adjacent ? access_bytes(operand) / size_of(operand.type) : 1;
  return {.rows = rows,
          .along_k = along_k,
          .vector = power_of_two_factor(along_k ? tile_k : run, std::max<int64_t>(widest, 1))};
}

/// A block read takes 1 to 8 words for each lane, and cannot stop at the matrix's edge.
bool reads_blocks(const Operand& operand, int64_t rows, const Tiling& tiling,
                  const Extensions& extensions) {
  if (tiling.sub_group == 0) return false;
  const int64_t words = rows * size_of(operand.type) / tiling.sub_group / kWordBytes;
  return extensions.intel_sub_groups && extensions.required_sub_group_size &&
         operand.row_stride == 1 && transpose_of(operand) == Transpose::none &&
         size_of(operand.type) <= kWordBytes && access_bytes(operand) >= kWordBytes && words >= 1 &&
         words <= 8 && operand.rows >= rows;
}

int64_t registers_of(const Product& product, const Geometry& geometry) {
  const int64_t bytes = size_of(product.a().type);
  const int64_t value_words = size_of(accumulator_of(product.a().type)) / kWordBytes;
  const int64_t tile_k = geometry.tiling.tile_k;
  const auto of_side = [&](const Side& side) {
    // Compilers move the loads of a step up: nearly all that run along k, and half of the others.
    const int64_t loads = side.rows * tile_k / side.vector;
    const int64_t in_flight =
        loads * ceil_div(side.vector * bytes, kWordBytes) / (side.along_k ? 1 : 2);
    const int64_t loaded = in_flight + (bytes < kWordBytes ? 2 * side.rows : 0);
    const int64_t addresses = side.rows / (side.along_k ? 1 : side.vector);
    return loaded + 2 * addresses;
  };
  constexpr int64_t kBookkeeping = 12;
  const Tiling& tiling = geometry.tiling;
  // An instruction can read another lane's word in place, but a wider value is copied first.
  const int64_t shuffled = tiling.sub_group > 0 && value_words > 1 ? tiling.item_n : 0;
  return (tiling.item_m * tiling.item_n + shuffled) * value_words + of_side(geometry.a) +
         of_side(geometry.b) + kBookkeeping;
}

}  // namespace

std::variant<Geometry, Refusal> geometry_of(const Product& product, const Tiling& tiling,
                                            const Target& target) {
  if (auto refusal = check_matmul_types(product)) return *refusal;
  if (auto refusal = check_sub_group(tiling, target.device)) return *refusal;
  if (tiling.group_size() < 16) return Refusal{"threads_m * threads_n must be at least 16"};
  const int64_t bytes = size_of(product.a().type);
  if (tiling.item_m * tiling.item_n * tiling.tile_k * (is_complex(product.a().type) ? 4 : 1) >
      2048) {
    return Refusal{"the unrolled step would overflow the instruction cache"};
  }

  Geometry geometry = {.tiling = tiling};
  if (tiling.dot != 0) {
    geometry.dot = instruction_for(product, target);
    if (geometry.dot == nullptr || geometry.dot->is_warp_wide()) {
      return Refusal{"the device has no packed dot product for this type"};
    }
    if (tiling.tile_k < geometry.dot->k) return Refusal{"tile_k is less than one dot product"};
  }
  geometry.lanes = tiling.sub_group > 0 ? tiling.sub_group : tiling.threads_m;
  geometry.run = power_of_two_factor(tiling.item_m, kMaxAlignment / bytes);
  geometry.a = side_of(product.a(), tiling.item_m, geometry.run, tiling.tile_k);
  const Extensions& extensions = target.device.extensions;
  if (reads_blocks(product.a(), tiling.sub_group * tiling.item_m, tiling, extensions)) {
    geometry.a = {.rows = tiling.item_m, .vector = tiling.item_m, .block_reads = true};
    geometry.run = kWordBytes / bytes;
  }
  geometry.b = tiling.sub_group > 0
                   ? side_of(transposed(product.b()), ceil_div(tiling.item_n, tiling.sub_group), 1,
                             tiling.tile_k)
                   : side_of(transposed(product.b()), tiling.item_n, tiling.item_n, tiling.tile_k);
  // Of narrower types, a lane would get several columns in a word.
  if (bytes == kWordBytes &&
      reads_blocks(transposed(product.b()), tiling.item_n, tiling, extensions)) {
    geometry.b = {.rows = geometry.b.rows, .vector = geometry.b.rows, .block_reads = true};
  }
  geometry.registers = registers_of(product, geometry);
  if (geometry.registers > 255) return Refusal{"a work-item would need more than 255 registers"};

  geometry.tiles_m = ceil_div(product.m(), tiling.tile_m());
  geometry.tiles_n = ceil_div(product.n(), tiling.tile_n());
  const int64_t written =
      written_tiles(product, geometry.tiles_m, geometry.tiles_n) * product.batch();
  const int64_t wanted = tiling.split_groups * gpu_model_of(target.device).units;
  geometry.split = split_k(product, target, wanted / std::max<int64_t>(written, 1), tiling.tile_k);
  geometry.groups = geometry.tiles_m * geometry.tiles_n * product.batch() * geometry.split.splits;
  geometry.working_groups = written * geometry.split.splits;
  return geometry;
}

}  // namespace temper::impl::registers
