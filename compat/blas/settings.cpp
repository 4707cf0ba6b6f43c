#include "compat/blas/settings.hpp"

#include <sched.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace temper::system_blas {
namespace {

void print(const char* kind, std::string_view message) {
  std::fprintf(stderr, "temper: %s%.*s\n", kind, static_cast<int>(message.size()), message.data());
}

std::string variable(const char* name) {
  // One of them names code to load, which a set-user-ID program must not take from its caller.
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// Without spaces, and in lower case.
std::string keyword(const char* name) {
  std::string word;
  for (const unsigned char letter : variable(name)) {
    if (std::isspace(letter) == 0) word += static_cast<char>(std::tolower(letter));
  }
  return word;
}

std::optional<int64_t> local_rank() {
  // Slurm's comes last: under mpirun within a job, all ranks inherit their daemon's.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const std::string text = variable(name);
    const char* end = text.data() + text.size();
    int64_t rank = -1;
    if (std::from_chars(text.data(), end, rank).ptr == end && rank >= 0) return rank;
  }
  return std::nullopt;
}

int64_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

Settings from_environment() {
  return {.offload = compat::offload_setting(),
          .host_blas = variable("TEMPER_HOST_BLAS"),
          .device = variable("TEMPER_DEVICE"),
          .log = keyword("TEMPER_LOG"),
          .local_rank = local_rank(),
          .cores = usable_cores()};
}

}  // namespace

const Settings& settings() {
  // Never destroyed, like all state here: a program may call BLAS from its own destructors.
  static const Settings& shared = *new Settings(from_environment());
  return shared;
}

void debug(std::string_view message) {
  if (settings().log == "debug") print("", message);
}

void warn(std::string_view message) {
  if (settings().log != "off") print("warning: ", message);
}

void stop(std::string_view message) {
  print("", message);
  std::exit(EXIT_FAILURE);
}

}  // namespace temper::system_blas
