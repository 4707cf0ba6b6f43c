#include "tuning.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <temper/tuning.hpp>

#include "call.hpp"
#include "gil.hpp"

namespace temper::python {
namespace {

std::string text(nb::handle object, const char* name) {
  return member_of<std::string>(object, name, "a string");
}

int64_t integer(nb::handle object, const char* name) {
  return member_of<int64_t>(object, name, "an integer");
}

tuning::NamedIntegers integers(nb::handle object, const char* name) {
  return member_of<tuning::NamedIntegers>(object, name, "a mapping of names to integers");
}

Type type_named(nb::handle problem, const char* name) {
  const std::string spelling = text(problem, name);
  const auto* facts = std::ranges::find(kElementTypes, spelling, &ElementType::short_name);
  if (facts == kElementTypes.end()) {
    reject_value(
        "{} is '{}'; it must be a name such as f16, bf16, f32, f64, c32, c64, i8, e4m3 or q4_0",
        name, spelling);
  }
  return facts->type;
}

tuning::Problem problem_of(nb::handle problem) {
  const bool names_out_type = !problem.attr("out_type").is_none();
  return {
      .routine = text(problem, "routine"),
      .m = integer(problem, "m"),
      .n = integer(problem, "n"),
      .k = integer(problem, "k"),
      .batch = integer(problem, "batch"),
      .type = type_named(problem, "type"),
      .out_type = names_out_type ? std::optional(type_named(problem, "out_type")) : std::nullopt,
      .transposes = text(problem, "transposes"),
      .math_mode = math_mode_of(problem.attr("math_mode")),
      .count = integer(problem, "count")};
}

tuning::Task task_of(nb::handle task) {
  return {.kernel = text(task, "kernel"),
          .extents = integers(task, "extents"),
          .type = text(task, "type"),
          .out_type = text(task, "out_type"),
          .mode = text(task, "mode"),
          .variant = text(task, "variant"),
          .alignment = integer(task, "alignment"),
          .version = integer(task, "version")};
}

tuning::Config config_of(nb::handle config) {
  return {.parameters = integers(config, "parameters"), .family = text(config, "family")};
}

std::vector<tuning::Problem> problems_of(const nb::list& given) {
  std::vector<tuning::Problem> problems;
  for (const nb::handle problem : given) problems.push_back(problem_of(problem));
  return problems;
}

void warm(const nb::list& given, nb::handle device) {
  const std::vector<tuning::Problem> problems = problems_of(given);
  const SharedQueue queue = own_queue(device_name_of(device));
  without_gil([&] { tuning::warm(*queue, problems); });
}

nb::tuple tune(const nb::list& given, double budget_seconds, nb::handle device) {
  const std::vector<tuning::Problem> problems = problems_of(given);
  const SharedQueue queue = own_queue(device_name_of(device));
  const tuning::Summary summary =
      without_gil([&] { return tuning::tune(*queue, problems, budget_seconds); });
  return nb::make_tuple(summary.trials, summary.speedup);
}

class Database {
 public:
  Database(const std::string& folder, nb::handle device)
      : queue_(own_queue(device_name_of(device))),
        database_(without_gil([&] { return tuning::Database(folder); })) {}

  void store_time(nb::handle task, nb::handle config, double seconds, const std::string& method) {
    without_gil([&, key = task_of(task), value = config_of(config)] {
      database_.store(*queue_, key, value, seconds, method);
    });
  }

  void store_failure(nb::handle task, nb::handle config, int outcome) {
    without_gil([&, key = task_of(task), value = config_of(config)] {
      database_.store(*queue_, key, value, static_cast<tuning::Failure>(outcome));
    });
  }

  nb::list look_up(nb::handle task, size_t top) const {
    const std::vector<tuning::Candidate> candidates =
        without_gil([&, key = task_of(task)] { return database_.look_up(*queue_, key, top); });
    nb::list rows;
    for (const auto& [config, level] : candidates) {
      rows.append(nb::make_tuple(config.parameters, config.family, static_cast<int>(level)));
    }
    return rows;
  }

  void set_override(nb::handle task, nb::handle config) {
    database_.set_override(*queue_, task_of(task), config_of(config));
  }

  void clear_overrides(const std::string& kernel) { database_.clear_overrides(kernel); }

 private:
  SharedQueue queue_;
  tuning::Database database_;
};

}  // namespace

void bind_tuning(nb::module_& module) {
  module.def("tune", tune, nb::arg(), nb::arg(), nb::arg().none(), kInCallScope);
  module.def("warm", warm, nb::arg(), nb::arg().none(), kInCallScope);
  nb::class_<Database>(module, "Database")
      .def(nb::init<const std::string&, nb::handle>(), nb::arg(), nb::arg().none(), kInCallScope)
      .def("store_time", &Database::store_time, kInCallScope)
      .def("store_failure", &Database::store_failure, kInCallScope)
      .def("look_up", &Database::look_up, kInCallScope)
      .def("set_override", &Database::set_override, kInCallScope)
      .def("clear_overrides", &Database::clear_overrides);
}

}  // namespace temper::python
