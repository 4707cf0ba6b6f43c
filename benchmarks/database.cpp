// Times the database on synthetic devices: building the index, a process's first look-up, and a
// store. The times in its records are made up, and stay in a temporary folder.

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <random>

#include "database/database.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;

constexpr int kRecordsPerDevice = 2000;

DeviceInfo device_number(int number) {
  constexpr const char* kNames[] = {"NVIDIA GeForce RTX 3090", "NVIDIA Tesla V100", "gfx1100",
                                    "Intel(R) Arc(TM) A770", "Mali-G78"};
  return {.strings = {.name = fmt::format("{} number {}", kNames[number % 5], number)}};
}

Task task_number(int number) {
  return {.kernel = "synthetic",
          .variant = "NN",
          .extents = {{"m", 256 << (number % 5)}, {"n", 256 << (number / 5)}, {"k", 1024}}};
}

Config config_number(int number) {
  Config config = {.family = "synthetic"};
  for (int i = 0; i < 12; ++i)
    config.parameters[fmt::format("parameter_{}", i)] = 8 << (number >> i & 1);
  return config;
}

void add_devices(const std::string& folder, int first, int last, int tasks) {
  for (int number = first; number < last; ++number) {
    std::mt19937 random(number);
    std::vector<Record> records;
    records.reserve(kRecordsPerDevice);
    for (int i = 0; i < kRecordsPerDevice; ++i) {
      records.push_back({.task = task_number(i % tasks),
                         .config = config_number(i / tasks),
                         .seconds = std::uniform_real_distribution(1e-3, 3e-3)(random)});
    }
    const RecordFile file = make_record_file(device_number(number), records);
    merge_records(folder, {&file, 1});
  }
}

/// In a child process, so that neither memory nor compiled rules are warm.
double milliseconds_of(const std::function<void()>& work) {
  int ends[2];
  if (pipe(ends) != 0) throw std::runtime_error("cannot open a pipe");
  double milliseconds = 0;
  if (fork() == 0) {
    const auto start = std::chrono::steady_clock::now();
    work();
    milliseconds =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    _exit(write(ends[1], &milliseconds, sizeof milliseconds) > 0 ? 0 : 1);
  }
  close(ends[1]);
  const bool finished = read(ends[0], &milliseconds, sizeof milliseconds) > 0;
  close(ends[0]);
  wait(nullptr);
  if (!finished) throw std::runtime_error("the timed process failed");
  return milliseconds;
}

double first_look_up(const Database::Sources& sources, const DeviceInfo& device, Level expected,
                     int runs) {
  std::vector<double> times(runs);
  std::ranges::generate(times, [&] {
    return milliseconds_of([&] {
      // A program goes on using its database, so freeing it is no part of the time.
      static const Database database(sources);
      Query query = {.task = task_number(0), .device = device};
      query.task.extents["m"] = 600;
      if (database.look_up(query).candidates.at(0).level != expected) std::abort();
    });
  });
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void run(const std::string& root) {
  fmt::print("Milliseconds, with {} records for each device\n", kRecordsPerDevice);
  fmt::print("{:>8} {:>8} {:>12} {:>11} | first look-up: {:>7} {:>13} {:>7}\n", "problems",
             "devices", "build index", "per device", "device", "architecture", "type");
  for (const int tasks : {25, 1}) {
    const Database::Sources sources = {fmt::format("{}/{}", root, tasks), root + "/cache", false};
    int present = 0;
    for (const int devices : {50, 200}) {
      milliseconds_of([&] { add_devices(sources.user_dir, present, devices, tasks); });
      present = devices;
      fs::remove_all(sources.cache_dir);
      const double build = first_look_up(sources, device_number(0), Level::device, 1);
      fmt::print("{:8} {:8} {:12.0f} {:11.1f} | {:22.1f} {:13.1f} {:7.1f}\n", tasks, devices, build,
                 build / devices, first_look_up(sources, device_number(0), Level::device, 9),
                 first_look_up(sources, device_number(1000), Level::architecture, 9),
                 first_look_up(sources, {.strings = {.name = "Adreno 740"}}, Level::type, 9));
    }
  }

  constexpr int kStores = 5000;
  const double stores = milliseconds_of([&] {
    Database database({root + "/stores", "", false});
    for (int i = 0; i < kStores; ++i) {
      const Record record = {
          .task = task_number(i % 25), .config = config_number(i / 25), .seconds = 1};
      database.store(device_number(0), {&record, 1});
    }
  });
  fmt::print("One store, averaged over {}: {:.2f}\n", kStores, stores / kStores);
}

}  // namespace
}  // namespace temper::impl

int main() try {
  std::string root = std::filesystem::temp_directory_path() / "temper-XXXXXX";
  if (mkdtemp(root.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  temper::impl::run(root);
  std::filesystem::remove_all(root);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
