#include "core/hardware.hpp"

namespace temper::impl {

Extensions extensions_in(std::string_view names) {
  const auto has = [&](std::string_view name) { return names.find(name) != std::string::npos; };
  // Mesa lists only the extensions that build on cl_khr_subgroups, whose names start alike.
  return {
      .sub_groups = has("cl_khr_subgroup") || has("cl_intel_subgroups"),
      .intel_sub_groups = has("cl_intel_subgroups"),
      .required_sub_group_size = has("cl_intel_required_subgroup_size"),
      .intel_matrix = has("cl_intel_subgroup_matrix_multiply_accumulate"),
      .integer_dot = has("cl_khr_integer_dot_product") || has("cl_arm_integer_dot_product_int8")};
}

}  // namespace temper::impl
