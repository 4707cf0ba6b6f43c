#include "database/store/combine.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace temper::impl {
namespace {

LoadedFile load_all(const IndexedFiles& files) {
  // The newest file describes the device, unless it leaves the runtime open.
  const auto newest = std::ranges::max(files, {}, [](const auto& file) {
    return std::pair(file->identity.runtime != kUnknown, file->latest_time);
  });
  LoadedFile all = {.content = {.device = newest->device}};
  std::vector<RecordFile> contents;
  for (const auto& file : files) {
    LoadedFile loaded = file->origin.load();
    if (file == newest) all.content.device = loaded.content.device;
    all.problems.insert(all.problems.end(), loaded.problems.begin(), loaded.problems.end());
    contents.push_back(std::move(loaded.content));
  }
  merge(all.content, contents, Repeats::of_any);
  return all;
}

Origin origin_of(const IndexedFiles& files) {
  Origin origin = files.front()->origin;
  for (const auto& file : std::span(files).subspan(1)) {
    origin.name += " and " + file->origin.name;
    origin.fingerprint += file->origin.fingerprint;
  }
  if (files.size() > 1) origin.load = [files] { return load_all(files); };
  return origin;
}

}  // namespace

IndexedFiles combine(const IndexedFiles& files, const std::string& runtime,
                     const std::string& driver_version, const IdentityRules& rules,
                     const CacheFolder& cache) {
  std::map<std::tuple<bool, std::string, std::string>, size_t> positions;
  std::vector<IndexedFiles> groups;
  for (const auto& file : files) {
    if (file->tables.empty()) continue;
    const Identity& identity = file->identity;
    const auto [found, is_new] =
        positions.try_emplace({file->origin.shipped, model_key(identity, file->device.limits),
                               identity.runtime == kUnknown ? runtime : identity.runtime},
                              groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(file);
  }

  const auto is_other = [&](std::string_view other) {
    return !driver_version.empty() && other != driver_version;
  };
  IndexedFiles combined;
  for (const IndexedFiles& group : groups) {
    if (group.size() == 1 && std::ranges::none_of(group.front()->driver_versions, is_other)) {
      combined.push_back(group.front());
    } else {
      combined.push_back(IndexedFile::open(origin_of(group), rules, &cache, driver_version));
    }
  }
  return combined;
}

}  // namespace temper::impl
