#include "database/rank/defaults.hpp"

#include <map>
#include <set>

#include "database/rank/groups.hpp"
#include "database/rank/look_up.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kMostExaminedTasks = 500;

std::optional<Config> default_of(const Query& query, const Identity& identity,
                                 const IndexedFiles& files) {
  Evidence evidence(query, files);
  const Answer answer = look_up(evidence, identity, {});
  if (answer.candidates.empty() || answer.candidates[0].level != query.narrowest) return {};
  return answer.candidates[0].config;
}

}  // namespace

ChangedDefaults changed_defaults(const IndexedFiles& before, const IndexedFiles& after,
                                 std::span<const RecordFile> added) {
  std::map<std::string, Task> tasks;
  for (const RecordFile& file : added) {
    for (const auto& series : file.series) tasks.emplace(to_string(series.task), series.task);
  }

  ChangedDefaults result;
  const int64_t stride = ceil_div(std::ssize(tasks), kMostExaminedTasks);
  int64_t position = 0;
  for (const auto& [name, task] : tasks) {
    if (position++ % stride != 0) {
      ++result.unexamined_tasks;
      continue;
    }
    Query query = {.task = task, .top = 1};
    Evidence evidence(query, after);
    for (const Level level : {Level::architecture, Level::vendor, Level::type, Level::global}) {
      query.narrowest = level;
      std::set<std::string> seen;
      for (const Submission& source : evidence.sources()) {
        Identity member = source.file->identity;
        member.runtime = kUnknown;
        const Group group = group_at(level, evidence, member);
        if (group.sources.empty() || !seen.insert(group.name).second) continue;
        ChangedDefault change = {level, group.name, task, default_of(query, member, before),
                                 default_of(query, member, after)};
        if (change.before != change.after) result.changes.push_back(std::move(change));
      }
    }
  }
  return result;
}

}  // namespace temper::impl
