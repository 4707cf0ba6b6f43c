#include "faults/drivers/ledger.hpp"

#include <map>
#include <mutex>
#include <utility>

namespace temper::testing::ledger {
namespace {

struct Object {
  std::string origin;
  int references = 0;
};

struct Books {
  std::mutex mutex;
  std::map<const void*, Object> objects;
  std::vector<std::string> misuses;
  std::vector<std::string> launches;
};

/// Never destroyed, since drivers are called during exit.
Books& books = *new Books;

thread_local const void* stream_of_latest_launch = nullptr;

}  // namespace

const void* latest_stream() { return stream_of_latest_launch; }
void note_stream(const void* stream) { stream_of_latest_launch = stream; }

std::vector<std::string> audit() {
  const std::lock_guard lock(books.mutex);
  std::vector<std::string> findings = std::exchange(books.misuses, {});
  for (const auto& [address, object] : books.objects) {
    findings.push_back("an object from " + object.origin + " is still alive");
  }
  return findings;
}

size_t live_objects() {
  const std::lock_guard lock(books.mutex);
  return books.objects.size();
}

std::vector<std::string> take_launches() {
  const std::lock_guard lock(books.mutex);
  return std::exchange(books.launches, {});
}

void acquire(const void* object, std::string_view function) {
  const std::lock_guard lock(books.mutex);
  ++books.objects.try_emplace(object, Object{std::string(function)}).first->second.references;
}

bool release(const void* object, std::string_view function) {
  if (!use(object, function)) return false;
  const std::lock_guard lock(books.mutex);
  return --books.objects.at(object).references == 0 && books.objects.erase(object) > 0;
}

bool use(const void* object, std::string_view function) {
  std::unique_lock lock(books.mutex);
  if (books.objects.contains(object)) return true;
  lock.unlock();
  note_misuse(function, "its object is not alive");
  return false;
}

void note_misuse(std::string_view function, std::string_view what) {
  const std::lock_guard lock(books.mutex);
  books.misuses.push_back(std::string(function).append(": ").append(what));
}

void note_launch(size_t groups, size_t group_size) {
  constexpr size_t kMostLaunches = 4096;
  const std::lock_guard lock(books.mutex);
  if (books.launches.size() == kMostLaunches) return;
  books.launches.push_back(std::to_string(groups) + " x " + std::to_string(group_size));
}

}  // namespace temper::testing::ledger
