#include "tune/earlier_runs.hpp"

#include "device/kernel_source.hpp"
#include "dispatch/task.hpp"

namespace temper::impl {
namespace {

std::string key_of(const Task& task) {
  return fmt::format("{} {}", to_string(task), task.alignment);
}

}  // namespace

EarlierRuns::EarlierRuns(const Database::Sources& sources, const DeviceInfo& device)
    : database_({sources.user_dir, sources.cache_dir, /*shipped=*/false}), device_(device) {}

std::span<const Record> EarlierRuns::of(const Problem& problem) {
  const Task task = task_of(problem);
  if (kernels_read_.insert(task.kernel).second) {
    const auto revision = kernel_revision();
    for (Record& record : database_.latest_records_of(device_, task.kernel)) {
      const Family* family = find_family(record.config.family);
      if (family == nullptr || family->version != record.version) continue;
      if (record.failure && condemns_config(*record.failure)) condemn(record.config);
      if (record.revision == revision) by_task_[key_of(record.task)].push_back(std::move(record));
    }
  }
  const auto found = by_task_.empty() ? by_task_.end() : by_task_.find(key_of(task));
  return found != by_task_.end() ? found->second : std::span<const Record>();
}

}  // namespace temper::impl
