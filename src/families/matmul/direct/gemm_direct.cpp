#include <algorithm>

#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

Planned plan_of(const Product& product, NoParameters /*config*/, const Target& target) {
  if (auto refusal = check_matmul_types(product)) return *refusal;
  const int64_t group_size = std::min<int64_t>(target.device.limits.max_work_group, 64);
  const int64_t groups = ceil_div(product.m() * product.n() * product.batch(), group_size);
  Launch launch = matmul_launch("gemm_direct", product, groups, group_size);
  launch.define({{"A_CONJUGATED", product.a().conjugated},
                 {"B_CONJUGATED", product.b().conjugated},
                 {"ADDS_MIRROR_IMAGE", product.matmul().adds_mirror_image}});
  const Traffic traffic = {.bytes = flops_of(product) * real(size_of(product.a().type)),
                           .groups = groups,
                           .group_size = group_size,
                           .rounds = real(product.k())};
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = estimated_seconds(traffic, target)};
}

bool solves(const Problem& problem) {
  const auto* product = problem.as<MatMul>();
  return is_plain_product(problem) ||
         (product != nullptr && product->adds_mirror_image && is_narrow(problem.result().type));
}

bool suits(const Product& product, const Target& target) {
  if (product.matmul().adds_mirror_image) return true;
  return quirks_of(target.device.strings).needs_simple_kernels && !is_matvec(product);
}

}  // namespace

const Family& gemm_direct_family() {
  static const Family& family = family_of<NoParameters>(
      {.name = "gemm_direct", .version = 1, .solves = solves, .suits = suits, .plan = plan_of});
  return family;
}

}  // namespace temper::impl
