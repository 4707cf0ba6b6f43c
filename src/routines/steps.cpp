#include "routines/steps.hpp"

#include "launch/launcher.hpp"

namespace temper::impl {
namespace {

bool is_composite(const Problem& problem, int64_t scratch_limit) {
  const Routine& routine = base_routine_of(problem);
  return routine.steps != nullptr &&
         (routine.needs_steps == nullptr || routine.needs_steps(problem, scratch_limit));
}

bool exceeds_table(const Problem& problem) {
  return problem.batch() > Launcher::kMatricesPerTable && problem.uses_tables();
}

}  // namespace

Call slice_of(Call call, int64_t first, int64_t count) {
  for (Operand& operand : call.problem.operands) operand.batch = count;
  for (Argument& argument : call.arguments) {
    if (!argument.per_matrix.empty())
      argument.per_matrix = argument.per_matrix.subspan(first, count);
    if (argument.batch == 1) continue;
    if (argument.by_pointers) {
      argument.memory.handle = static_cast<uint64_t*>(argument.memory.handle) + first;
    } else if (argument.batch_offsets.empty()) {
      argument.offset += first * argument.batch_stride;
    } else {
      argument.batch_offsets = argument.batch_offsets.subspan(first, count);
    }
    argument.batch = count;
  }
  return call;
}

Call Steps::call_of(const Routine& routine, const Arguments& arguments,
                    const Window& window) const {
  Call call = {.arguments = arguments};
  lower(routine, call, mode_, window);
  call.problem = as_step(call.problem);
  call.problem.shares_scratch = uses_workspace;
  return call;
}

void Steps::emit(const Call& call) const {
  if (changes_nothing(call)) return;
  if (!exceeds_table(call.problem)) return visit_(call);
  const int64_t batch = call.problem.batch();
  for (int64_t first = 0; first < batch; first += Launcher::kMatricesPerTable) {
    visit_(slice_of(call, first, std::min(Launcher::kMatricesPerTable, batch - first)));
  }
}

bool has_steps(const Problem& problem, int64_t scratch_limit) {
  return is_composite(problem, scratch_limit) || exceeds_table(problem);
}

void for_each_step(Call call, int64_t scratch_limit, const Steps::Scratch& scratch,
                   const Steps::Visit& visit) {
  Steps steps(call.problem.mode, scratch, visit);
  if (!is_composite(call.problem, scratch_limit)) return steps.emit(call);
  // The steps' problems must follow from the call's, and not from where its arrays happen to lie.
  for (size_t slot = 0; slot < call.arguments.size(); ++slot) {
    call.arguments[slot].memory.alignment = call.problem.operands[slot].alignment;
  }
  base_routine_of(call.problem).steps(call, steps);
}

Problem as_step(Problem problem) {
  if (auto* solve = std::get_if<Solve>(&problem.kind)) {
    if (!is_narrow(problem.result().type)) solve->scale = {};
    // Small triangles never run on matrix units, so one record serves every mode.
    problem.mode = MathMode::standard;
  }
  return problem;
}

std::vector<Part> parts_of(const Problem& problem, const Target& target, double scalars) {
  if (!has_steps(problem, target.scratch_limit)) return {{problem}};
  std::vector<Part> parts;
  const auto scratch = [&] { return Memory{.bytes = target.scratch_limit}; };
  const auto note = [&](const Call& step) {
    Problem part = step.problem;
    // Panels differ in nothing else that matters.
    if (auto* map = std::get_if<Map>(&part.kind)) map->first_row = 0;
    if (auto* patches = std::get_if<Patches>(&part.kind)) patches->first_row = 0;
    const auto known = std::ranges::find(parts, part, &Part::problem);
    if (known != parts.end()) {
      ++known->count;
    } else {
      parts.push_back({part});
    }
  };
  for_each_step({problem, arguments_like(problem.operands, scalars)}, target.scratch_limit, scratch,
                note);
  std::ranges::stable_sort(parts, std::greater(), [](const Part& part) {
    return flops_of(part.problem) * static_cast<double>(part.count);
  });
  return parts;
}

}  // namespace temper::impl
