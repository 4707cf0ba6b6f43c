#include "families/hardware/streaming.hpp"
#include "families/matmul/cpu/schedule.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using namespace blocked;

ParameterTable<Blocking> parameters() {
  return {
      // The tile of c in registers. Its rows count native vectors, whatever their width.
      {"tile_vectors", &Blocking::tile_vectors, {1, 2, 3, 4}, 2},
      {"tile_cols", &Blocking::tile_cols, {1, 2, 3, 4, 5, 6, 8, 12}, 3},
      // The largest block of a. Sums of i8 stay exact only to a depth of 1024.
      {"block_m", &Blocking::block_m, {32, 64, 96, 128, 192, 256, 384, 512, 1024}, 32},
      {"block_k", &Blocking::block_k, {16, 32, 64, 128, 192, 256, 384, 512, 1024}, 32},
      // The columns in a block of b.
      {"block_n", &Blocking::block_n, {12, 24, 48, 96, 192}, 12},
      // Packing pays where a block is used often enough; otherwise it is read in place.
      {"pack_a", &Blocking::pack_a, {0, 1}, 1},
      {"pack_b", &Blocking::pack_b, {0, 1}, 1},
      // More strips even out cores of unequal speed, but read the inputs more often.
      {"strips_per_core", &Blocking::strips_per_core, {1, 2, 4}, 1},
      // Where the blocks are too few for the cores, divide k before dividing c further.
      {"split_k", &Blocking::split_k, {0, 1}, 0},
  };
}

Launch launch_of(Product product, const Schedule& schedule) {
  const Blocking& blocking = schedule.blocking;
  const bool is_split = schedule.split.splits > 1;
  if (is_split) product.operands[product.matmul().c].type = product.value_type;
  Launch launch = matmul_launch("gemm_cpu", product, schedule.groups, 1, schedule.local_bytes);
  define_strip(launch.kernel, schedule.vector_rows, product.value_type);
  // clang-format off
  launch.define({
      {"CARRIES_SUMS", !is_split && !can_sum_in_c(product)},
      {"TILE_VECTORS", blocking.tile_vectors},          {"TILE_COLS", blocking.tile_cols},
      {"PACK_A", blocking.packs_a()},                   {"PACK_B", blocking.packs_b()},
      {"A_ADJACENT", static_cast<int64_t>(schedule.a)}, {"A_CONJUGATED", product.a().conjugated},
      {"B_ADJACENT", static_cast<int64_t>(schedule.b)}, {"B_CONJUGATED", product.b().conjugated}});
  launch.sizes.add({
      {"strips_m", schedule.strips_m},              {"strips_n", schedule.strips_n},
      {"splits", schedule.split.splits},            {"k_per_split", schedule.split.depth},
      {"block_k", schedule.block_k},                {"block_n", schedule.block_n},
      {"packed_b_start", schedule.packed_b_start},  {"carried_start", schedule.carried_start}});
  // clang-format on
  return launch;
}

Planned plan_of(const Product& product, const Blocking& blocking, const Target& target) {
  const auto outcome = schedule_of(product, blocking, target, cpu_model_of(target.device));
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) return *refusal;
  const auto& schedule = std::get<Schedule>(outcome);

  const KSplit& split = schedule.split;
  Plan result = {.scratch_bytes = split.scratch_bytes, .estimated_seconds = schedule.seconds};
  result.launches.push_back(launch_of(product, schedule));
  if (split.splits > 1) result.launches.push_back(sum_splits_launch(product, target, split.splits));
  return result;
}

/// Its blocks cut up the long lines that a matrix-vector product should stream.
bool suits(const Product& product, const Target& target) {
  return is_cpu(target) && !is_matvec(product);
}

}  // namespace

const Family& gemm_cpu_family() {
  static const Family& family = family_of<Blocking>({.name = "gemm_cpu",
                                                     .version = 1,
                                                     .parameters = parameters(),
                                                     .solves = is_plain_product,
                                                     .suits = suits,
                                                     .plan = plan_of,
                                                     .starting_points = promising_blockings});
  return family;
}

}  // namespace temper::impl
