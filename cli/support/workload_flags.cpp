#include "cli/support/workload_flags.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "cli/db/shared.hpp"
#include "cli/support/description_flags.hpp"
#include "cli/support/spread.hpp"
#include "core/error.hpp"
#include "database/identity/identity.hpp"
#include "device/discovery.hpp"
#include "workload/routine.hpp"

namespace temper::impl::cli {
namespace {

std::string letter_of(Transpose transpose) { return {static_cast<char>(transpose)}; }

/// The entries of --type, or one entry of nothing if it was not given.
std::vector<std::optional<std::string>> types_of(const ProblemFlags& problem) {
  if (!problem.type) return {std::nullopt};
  const std::vector<std::string> names = entries_of(*problem.type);
  return {names.begin(), names.end()};
}

bool is_only_for_gemm(const std::optional<std::string>& type_name) {
  if (!type_name) return false;
  const DType type = parse_dtype(*type_name);
  return is_integer(type) || is_quantized(type);
}

Workload rows_of(const WorkloadFlags& flags, const DeviceInfo& device, size_t most_of_spread) {
  std::vector<const Routine*> routines;
  routines.reserve(flags.routines.size());
  for (const std::string& name : flags.routines) routines.push_back(&find_routine(name));

  if (flags.file) {
    if (flags.problem.names_sizes()) reject("give either --workload or sizes, not both");
    Workload rows = read_workload(*flags.file);
    std::erase_if(rows, [&](const WorkloadRow& call) {
      return !routines.empty() && std::ranges::count(routines, call.routine, &Routine::name) == 0;
    });
    if (rows.empty()) reject("{} has no rows of the routines named", *flags.file);
    return rows;
  }
  const bool has_sizes = flags.problem.names_sizes();
  if (routines.empty()) {
    // Math modes are for gemm alone, as is a short sample.
    const bool is_for_gemm = has_sizes || most_of_spread < SIZE_MAX || flags.problem.batch ||
                             flags.problem.mode || flags.problem.out_type ||
                             std::ranges::any_of(types_of(flags.problem), is_only_for_gemm);
    routines = usual_routines();
    if (is_for_gemm) routines.resize(1);
  }
  Workload rows;
  for (const Routine* routine : routines) {
    std::vector<Shape> shapes = has_sizes ? std::vector<Shape>(1) : spread_of(*routine, device);
    shapes.resize(std::min(shapes.size(), most_of_spread));
    for (Shape& shape : shapes) {
      shape.out_type = usual_out_type(*routine, shape.type);
      rows.push_back({std::string(routine->name), shape});
    }
  }
  return rows;
}

}  // namespace

void WorkloadFlags::add_to(Command& command) {
  command.option("routine", routines, "Only these routines")
      .option("--workload", file, "A CSV file of problems")
      .option("--device", device, "An id or part of a name (default: TEMPER_DEVICE, or the best)");
  problem.add_to(command);
}

Workload WorkloadFlags::workload(const DeviceInfo& on, size_t most_of_spread) const {
  const Workload rows = rows_of(*this, on, most_of_spread);
  Workload result;
  ProblemFlags one_type = problem;
  const bool is_spread = !file && !problem.names_sizes();
  for (const std::optional<std::string>& type : types_of(problem)) {
    one_type.type = type;
    for (WorkloadRow call : rows) {
      const Shape recorded =
          std::exchange(call.shape, one_type.applied_to(find_routine(call.routine), call.shape));
      if (is_spread) call.shape = fitted_to_blocks(call.shape);
      // The details of one call do not fit another.
      if (call.shape != recorded) call.details.clear();
      // A row recorded for a narrower type cannot ask for less than one element.
      for (size_t i = 0; i < call.alignments.size(); ++i) {
        call.alignments[i] =
            std::max(call.alignments[i], size_of(type_for_alignment(call.shape, i)));
      }
      problem_of(call);
      result.push_back(std::move(call));
    }
  }
  // Blocks have one orientation, so two shapes of the spread may have become the same.
  return is_spread ? merge_repeats(result) : result;
}

std::vector<std::string> entries_of(const std::string& list) {
  std::vector<std::string> entries;
  for (std::istringstream rest(list); !rest.eof();) std::getline(rest, entries.emplace_back(), ',');
  return entries;
}

DeviceInfo named_device(const std::string& selector) {
  try {
    return find_device(selector);
  } catch (const Error& error) {
    if (selector.empty() || error.kind() != ErrorKind::no_device) throw;
    reject("{}", error.what());
  }
}

std::string describe(const DeviceInfo& device) {
  return fmt::format("{}, {}", device.id, device.strings.name);
}

Json to_json(const DeviceInfo& device) {
  Json json = Json::object(
      {{"id", device.id.empty() ? Json() : Json(device.id)}, {"name", device.strings.name}});
  json.update(identity_json(identify(device.strings)));
  json.update(
      Json::object({{"description", to_json(device.strings)}, {"limits", to_json(device.limits)}}));
  return json;
}

Json to_json(const WorkloadRow& call) {
  const Shape& shape = call.shape;
  return Json::object({{"routine", call.routine},
                       {"type", name_of(shape.type)},
                       {"out_type", name_of(shape.out_type)},
                       {"mode", name_of(shape.mode)},
                       {"m", shape.m},
                       {"n", shape.n},
                       {"k", shape.k},
                       {"trans_a", letter_of(shape.trans_a)},
                       {"trans_b", letter_of(shape.trans_b)},
                       {"batch", shape.batch},
                       {"align_a", call.alignments[0]},
                       {"align_b", call.alignments[1]},
                       {"align_c", call.alignments[2]},
                       {"operands", call.details},
                       {"count", call.count}});
}

std::string tuning_command(const WorkloadRow& call, const DeviceInfo& device) {
  const Shape& shape = call.shape;
  const Routine& routine = find_routine(call.routine);
  std::string text = "temper tune " + call.routine;
  for (const auto& [name, size] : {std::pair{'m', shape.m}, {'n', shape.n}, {'k', shape.k}}) {
    if (routine.takes(name)) text += fmt::format(" -{} {}", name, size);
  }
  const auto add_if = [&](bool is_unusual, std::string_view flag, const auto& value) {
    if (is_unusual) text += fmt::format(" --{} {}", flag, value);
  };
  add_if(shape.batch != 1, "batch", shape.batch);
  add_if(shape.type != DType::f32, "type", name_of(shape.type));
  add_if(shape.out_type != usual_out_type(routine, shape.type), "out-type",
         name_of(shape.out_type));
  add_if(shape.mode != MathMode::standard, "mode", name_of(shape.mode));
  add_if(shape.trans_a != Transpose::none, "trans-a", letter_of(shape.trans_a));
  add_if(shape.trans_b != Transpose::none, "trans-b", letter_of(shape.trans_b));
  add_if(!device.id.empty(), "device", device.id);
  return text;
}

std::optional<double> geometric_mean(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace temper::impl::cli
