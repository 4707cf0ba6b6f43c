#include "compat/blas/report.hpp"

#include <pthread.h>

#include "compat/blas/settings.hpp"
#include "compat/report.hpp"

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
  compat::Report report;
  for (const Entry* entry = first_listed; entry != nullptr; entry = entry->next_listed) {
    const auto add = [&](const char* place, int64_t calls) {
      if (calls > 0) report.add(entry->name, place, calls);
    };
    add("host", entry->calls_on_host);
    add(device_id, entry->calls_on_device);
  }
  report.append_to(settings().report, warn);
}

}  // namespace

void count_on_host(Entry& entry) { count(entry, entry.calls_on_host); }

void count_on_device(Entry& entry, const char* device) {
  device_id = device;
  count(entry, entry.calls_on_device);
}

}  // namespace temper::system_blas
