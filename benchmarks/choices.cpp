// Prints the record key, the chosen config and the launches of every routine, in every type, on
// described devices. Compare its output before and after a change that must leave them alone.

#include "core/error.hpp"
#include "dispatch/choose.hpp"
#include "dispatch/task.hpp"
#include "routines/example.hpp"
#include "routines/steps.hpp"
#include "workload/workload.hpp"

namespace temper::impl {
namespace {

std::vector<DeviceInfo> described_devices(const Database& shipped) {
  std::vector<DeviceInfo> devices;
  for (const auto& file : shipped.files()) devices.push_back(file->device);
  for (const auto& [vendor, name] : {std::pair{"AMD", "gfx1100"},
                                     {"Intel", "Intel(R) Arc(TM) A770 Graphics"},
                                     {"ARM", "Mali-G610"},
                                     {"QUALCOMM", "QUALCOMM Adreno(TM) 740"},
                                     {"Apple", "Apple M1 Max"}}) {
    devices.push_back(shipped.rules().completed({.strings = {.vendor = vendor, .name = name}}));
  }
  return devices;
}

void print(const WorkloadRow& row, const Target& target, const Database& shipped) try {
  for (const Part& part : parts_of(problem_of(row), target)) {
    const Choice choice = choose(part.problem, target, shipped);
    const Task task = task_of(part.problem);
    fmt::print("{} | {} | {} x {} aligned {} | {} | {} bytes", target.device.strings.name,
               to_string(row), part.count, to_string(task), task.alignment,
               to_string(choice.winner.config), choice.plan.scratch_bytes);
    for (const Launch& launch : choice.plan.launches) {
      fmt::print(" | {} {} x {} x {}, {} bytes", launch.kernel.name, launch.repeats, launch.groups,
                 launch.kernel.group_size, launch.kernel.local_bytes);
    }
    fmt::print("\n");
  }
} catch (const Error& error) {
  if (error.kind() != ErrorKind::invalid_argument) fmt::print("{}\n", error.what());
}

std::vector<WorkloadRow> rows_of(const Routine& routine, DType type) {
  const bool is_image = routine.name.find("col") != std::string::npos || routine.name == "convgemm";
  std::vector<WorkloadRow> rows;
  for (const auto& [m, n, k] :
       {std::array<int64_t, 3>{37, 21, 5}, {512, 1024, 96}, {4096, 4096, 4096}}) {
    const int64_t scale = is_image && m > 100 ? m / 32 : 1;
    const Transpose transpose = m != 512 ? Transpose::conjugate : Transpose::none;
    rows.push_back(
        {std::string(routine.name),
         {.m = routine.takes('m') ? m / scale : 0,
          .n = routine.takes('n') ? n / scale : 0,
          .k = routine.takes('k') ? (routine.storage == Storage::banded ? k / 4 : k) / scale : 0,
          .type = type,
          .out_type = usual_out_type(routine, type),
          .trans_a = transpose}});
  }
  return rows;
}

}  // namespace
}  // namespace temper::impl

int main() {
  using namespace temper::impl;
  const Database shipped({});
  for (const DeviceInfo& device : described_devices(shipped)) {
    for (const Routine& routine : all_routines()) {
      for (size_t type = 0; type <= static_cast<size_t>(DType::i8); ++type) {
        for (const WorkloadRow& row : rows_of(routine, static_cast<DType>(type))) {
          print(row, {device}, shipped);
        }
      }
    }
  }
}
