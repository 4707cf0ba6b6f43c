#include "workload/routine.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "routines/run.hpp"
#include "workload/recorder.hpp"

namespace temper::impl {
namespace {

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
  if (const Shape most = fitted(routine, shape); most != shape)
    reject("n is {} and k is {}; they can be at most {} and {}", shape.n, shape.k, most.n, most.k);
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

}  // namespace temper::impl
