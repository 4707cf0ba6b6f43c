#include "cli/support/spread.hpp"

#include "core/arithmetic.hpp"

namespace temper::impl::cli {
namespace {

std::vector<Shape> gemm_spread(const DeviceInfo& device) {
  // A square that fills the device, and takes it some milliseconds.
  const bool is_large = device.limits.compute_units >= 32;
  const int64_t full =
      (device.strings.type == DeviceType::cpu ? 1024 : 2048) * int64_t{is_large ? 2 : 1};
  constexpr Transpose kN = Transpose::none;
  constexpr Transpose kT = Transpose::transpose;
  const auto shape = [](int64_t m, int64_t n, int64_t k, Transpose a, Transpose b,
                        int64_t batch = 1) {
    return Shape{.m = m, .n = n, .k = k, .batch = batch, .trans_a = a, .trans_b = b};
  };
  std::vector<Shape> shapes = {
      shape(full, full, full, kN, kN),
      shape(full / 4, full / 4, full / 4, kN, kN),
      shape(full, 16, full, kN, kN),
      shape(full / 2, full / 2, full / 2, kT, kN),
      shape(64, 64, 16 * full, kN, kT),
      shape(48, 48, 48, kN, kN, full / 8),
      shape(full / 2 - 1, full / 2 + 1, full / 2 - 3, kN, kN),
      shape(full, full, 64, kN, kT),
      shape(full / 2, full / 2, full / 2, kN, kT),
      shape(full / 2, full / 2, full / 2, kT, kT),
      shape(full, 16, full, kT, kN),
      shape(full, 2, full, kN, kN),
      shape(full, 2, full, kT, kN),
      shape(full, 128, full, kN, kN),
      shape(full, 128, full, kT, kN),
      shape(32, full, full, kN, kN),
      shape(64, 64, 16 * full, kT, kN),
  };
  for (const Transpose a : {kN, kT}) {
    for (const Transpose b : {kN, kT}) shapes.push_back(shape(full / 8, full / 8, full / 8, a, b));
  }
  shapes.push_back(shape(64, 64, 64, kN, kN));
  return shapes;
}

}  // namespace

std::vector<Shape> spread_of(const Routine& routine, const DeviceInfo& device) {
  if (routine.name == "gemm") return gemm_spread(device);
  if (routine.uses.empty()) return {{}};
  if (std::holds_alternative<Patches>(routine.kind))
    return {{.m = 56, .n = 56, .k = 64}, {.m = 14, .n = 14, .k = 256}};

  // Large enough not to fit the cache, and small enough for the cost of a launch to show.
  const bool is_large = device.strings.type != DeviceType::cpu && device.limits.compute_units >= 32;
  const int64_t full = (routine.level == 3 ? 1024 : 4096) * int64_t{is_large ? 2 : 1};
  std::vector<Shape> shapes;
  for (const int64_t order : {full, full / 8}) {
    Shape shape = {.m = routine.takes('m') ? order : 0,
                   .n = routine.level == 1 ? order * order : order,
                   .k = routine.takes('k') ? order : 0};
    if (routine.storage == Storage::banded) shape.k = order / 32;
    constexpr int64_t kPanelColumns = 32;
    if (std::holds_alternative<Factorization>(routine.kind) && routine.steps == nullptr)
      (routine.takes('k') ? shape.k : shape.n) = kPanelColumns;
    shapes.push_back(shape);
    shape.trans_a = Transpose::transpose;
    if (routine.takes('a')) shapes.push_back(shape);
  }
  return shapes;
}

Shape fitted_to_blocks(Shape shape) {
  if (!has_blocks(shape.type)) return shape;
  shape.k = round_up(shape.k, traits(shape.type).block_values);
  shape.trans_a = Transpose::transpose;
  return shape;
}

std::vector<const Routine*> usual_routines() {
  std::vector<const Routine*> routines;
  for (const char* name : {"gemm", "axpy", "dot", "gemv", "symv", "ger", "trsv", "omatcopy"}) {
    routines.push_back(&find_routine(name));
  }
  return routines;
}

}  // namespace temper::impl::cli
