#include "tune/routine.hpp"

#include "blas/gemm.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "families/matmul_launch.hpp"

namespace temper::impl {
namespace {

Problem gemm_problem(const MatMulShape& shape) {
  if (shape.m < 1 || shape.n < 1 || shape.k < 1 || shape.batch < 1) {
    reject("gemm: m, n, k and batch are {}, {}, {} and {}; each must be at least 1", shape.m,
           shape.n, shape.k, shape.batch);
  }
  if (const auto refusal = check_matmul_types(shape.type, shape.out_type)) {
    reject("gemm: {}", refusal->reason);
  }
  // A mode changes nothing for other types.
  MatMulShape effective = shape;
  if (shape.type != DType::f32) effective.mode = MathMode::standard;
  return problem_of(effective);
}

void call_gemm(Queue& queue, const Trial& trial) {
  gemm(queue, {.value = 1}, trial.a(), trial.b(), {.value = 0}, trial.c(),
       {.mode = trial.problem().mode});
}

std::vector<MatMulShape> gemm_spread(const DeviceInfo& device) {
  // A square that fills the device, and takes it some milliseconds.
  const bool is_large = device.limits.compute_units >= 32;
  const int64_t full = (device.strings.type == DeviceType::cpu ? 1024 : 2048) * (is_large ? 2 : 1);
  constexpr Transpose kN = Transpose::none;
  constexpr Transpose kT = Transpose::transpose;
  const auto shape = [](int64_t m, int64_t n, int64_t k, Transpose a, Transpose b,
                        int64_t batch = 1) {
    return MatMulShape{.m = m, .n = n, .k = k, .batch = batch, .trans_a = a, .trans_b = b};
  };
  std::vector<MatMulShape> shapes = {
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

constexpr Routine kRoutines[] = {
    {.name = "gemm", .problem = gemm_problem, .call = call_gemm, .spread = gemm_spread},
};

}  // namespace

std::span<const Routine> all_routines() { return kRoutines; }

const Routine& find_routine(std::string_view name) {
  std::string known;
  for (const Routine& routine : kRoutines) {
    if (routine.name == lowercase(name)) return routine;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", routine.name);
  }
  reject("'{}' is not a routine; use one of {}", printable(name), known);
}

}  // namespace temper::impl
