#include "database/rank/evaluate.hpp"

#include "cli/db/shared.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  DatabaseFlag database;
  std::string kernel;
};

Json score_json(const DeviceScore& score) {
  Json json = Json::object({{"name", score.name},
                            {"architecture", score.identity.architecture},
                            {"level", name_of(score.level)}});
  json.update(Json::object({{"default", score.of_default}, {"best_of_5", score.of_best_of_5}}));
  return json;
}

Outcome evaluate_kernel(const Flags& flags) {
  const IndexedFiles files = flags.database.open().combined_files();
  require_kernel(files, flags.kernel);
  const std::vector<DeviceScore> scores = evaluate(files, flags.kernel);
  if (scores.empty()) {
    reject("evaluating {} needs two devices that tried the same configs at similar sizes",
           flags.kernel);
  }

  Table table = {.columns = {{"device left out"},
                             {"architecture"},
                             {"level"},
                             {"default", Align::right},
                             {"best of 5", Align::right}}};
  const auto figure = [](double value) { return fmt::format("{:.3f}", value); };
  double of_default = 0;
  double of_best_of_5 = 0;
  for (const DeviceScore& score : scores) {
    table.rows.push_back({score.name, score.identity.architecture,
                          std::string(name_of(score.level)), figure(score.of_default),
                          figure(score.of_best_of_5)});
    of_default += score.of_default / static_cast<double>(scores.size());
    of_best_of_5 += score.of_best_of_5 / static_cast<double>(scores.size());
  }
  table.rows.push_back({"mean", "", "", figure(of_default), figure(of_best_of_5)});
  return {Json::object(
              {{"devices", array_of(scores, score_json)},
               {"mean", Json::object({{"default", of_default}, {"best_of_5", of_best_of_5}})}}),
          to_string(table)};
}

}  // namespace

void add_db_evaluate(Command db) {
  auto flags = std::make_shared<Flags>();
  Command command =
      db.subcommand("evaluate", "Score the defaults, leaving out each device in turn");
  flags->database.add_to(command);
  command.option("--kernel", flags->kernel, "The kernel's name").required();
  command.on_run([flags] { return evaluate_kernel(*flags); });
}

}  // namespace temper::impl::cli
