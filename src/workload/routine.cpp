#include "workload/routine.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "routines/run.hpp"
#include "workload/recorder.hpp"

namespace temper::impl {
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

/// 16-bit routines have steps that write f32, or read it. Those are tuned as rows of their own.
bool has_types_of_a_step(const Routine& routine, const Shape& shape) {
  const bool is_copy = routine.name == "omatcopy";
  if (is_copy && shape.type == DType::f32) return is_narrow(shape.out_type);
  return (is_copy || routine.name == "gemmt" || std::holds_alternative<Solve>(routine.kind)) &&
         is_narrow(shape.type) && shape.out_type == DType::f32;
}

void check_shape(const Routine& routine, const Shape& shape) {
  for (const auto& [name, size] : {std::pair{'m', shape.m}, {'n', shape.n}, {'k', shape.k}}) {
    const int64_t least = name == 'k' && routine.storage == Storage::banded ? 0 : 1;
    if (routine.takes(name) && size < least)
      reject("{} is {}; it must be at least {}", name, size, least);
    // Tables often fill an unused column with 0, 1 or the order.
    if (!routine.takes(name) && size > 1 && size != shape.n)
      reject("{} is {}, but it takes no {}", name, size, name);
  }
  if (shape.batch < 1) reject("batch is {}; it must be at least 1", shape.batch);
  if (shape.batch > 1 && !routine.takes('*'))
    reject("batch is {}, but it takes no batch", shape.batch);
  if (!has_types_of_a_step(routine, shape)) require_types(routine, shape.type, shape.out_type);
}

}  // namespace

std::optional<BlasName> parse_blas_name(std::string_view text) {
  const std::string lower = lowercase(text);
  std::string_view name = lower;
  for (const std::string_view prefix : {"cblas_", "cublas", "clblast"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"_", "_v2", "_sub"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  if (name.ends_with("gemmtr")) name.remove_suffix(1);
  if (const Routine* routine = routine_named(name)) return BlasName{routine};

  // The pairs are for complex vectors with a real result or factor: scnrm2, zdscal.
  static constexpr std::pair<std::string_view, DType> kLetters[] = {
      {"h", DType::f16},  {"s", DType::f32},  {"d", DType::f64},
      {"c", DType::c32},  {"z", DType::c64},  {"sc", DType::c32},
      {"cs", DType::c32}, {"dz", DType::c64}, {"zd", DType::c64}};
  const size_t start = name.starts_with('i') ? 1 : 0;  // isamax
  for (const auto& [letters, type] : kLetters) {
    if (!name.substr(start).starts_with(letters)) continue;
    const Routine* routine = routine_named(std::string(name).erase(start, letters.size()));
    if (routine != nullptr && (letters.size() == 1 || routine->level == 1)) {
      return BlasName{routine, type};
    }
  }
  return std::nullopt;
}

Problem checked_problem_of(const Routine& routine, const Shape& shape) try {
  check_shape(routine, shape);
  return problem_of(routine, shape);
} catch (const Error& error) {
  reject("{}: {}", routine.name, error.what());
}

void call_routine(Queue& queue, const Trial& trial) {
  const Problem& problem = trial.problem();
  const Routine& routine = base_routine_of(problem);
  const auto* patches = problem.as<Patches>();
  Call call;
  call.arguments.assign({trial.arguments().begin(), routine.signature.size()});
  call_routine(queue, routine, call, {.mode = problem.mode},
               patches != nullptr ? patches->window : Window{});
  record(call);
}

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
    shapes.push_back(shape);
    shape.trans_a = Transpose::transpose;
    if (routine.takes('a')) shapes.push_back(shape);
  }
  return shapes;
}

std::vector<const Routine*> usual_routines() {
  std::vector<const Routine*> routines;
  for (const char* name : {"gemm", "axpy", "dot", "gemv", "symv", "ger", "trsv", "omatcopy"}) {
    routines.push_back(&find_routine(name));
  }
  return routines;
}

}  // namespace temper::impl
