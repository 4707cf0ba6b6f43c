#include "compat/blas/report.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "compat/blas/settings.hpp"

namespace temper::system_blas {
namespace {

std::atomic<Entry*> first_listed = nullptr;
std::atomic<const char*> device_id = nullptr;

void count(Entry& entry, std::atomic<int64_t>& calls) {
  if (settings().report.empty()) return;
  ++calls;
  if (entry.is_listed || entry.is_listed.exchange(true)) return;
  entry.next_listed = first_listed;
  while (!first_listed.compare_exchange_weak(entry.next_listed, &entry)) {
  }
}

[[gnu::constructor]] void forget_counts_in_children() {
  pthread_atfork(nullptr, nullptr, [] {
    for (Entry* entry = first_listed; entry != nullptr; entry = entry->next_listed) {
      entry->calls_on_host = entry->calls_on_device = 0;
    }
  });
}

[[gnu::destructor]] void write_report() {
  std::string lines;
  for (const Entry* entry = first_listed; entry != nullptr; entry = entry->next_listed) {
    const auto add = [&](const char* place, int64_t calls) {
      if (calls > 0) lines += fmt::format("{} {} {}\n", entry->name, place, calls);
    };
    add("host", entry->calls_on_host);
    add(device_id, entry->calls_on_device);
  }
  if (lines.empty()) return;
  // In one write, since many processes may share the file.
  const std::string& path = settings().report;
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0 || write(file, lines.data(), lines.size()) != std::ssize(lines)) {
    warn(fmt::format("cannot write the report to {}: {}", path, std::strerror(errno)));
  }
  if (file >= 0) close(file);
}

}  // namespace

void count_on_host(Entry& entry) { count(entry, entry.calls_on_host); }

void count_on_device(Entry& entry, const char* device) {
  device_id = device;
  count(entry, entry.calls_on_device);
}

}  // namespace temper::system_blas
