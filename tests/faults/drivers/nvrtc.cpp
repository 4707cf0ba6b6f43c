// Stands in for the NVRTC of version NVRTC_MAJOR. It compiles anything, at once, for the targets
// that the real one has.

#include "faults/drivers/nvrtc.hpp"

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <thread>

#include "faults/drivers/injector.hpp"
#include "faults/drivers/ledger.hpp"

using namespace temper::testing;

namespace {

enum Result {
  kSuccess = 0,
  kOutOfMemory = 1,
  kInvalidOption = 5,
  kCompilationError = 6,
  kInternalError = 11,
  kCancelled = 16
};

#if NVRTC_MAJOR == 11
constexpr int kArchitectures[] = {35, 61, 70, 80, 90};
#elif NVRTC_MAJOR == 12
constexpr int kArchitectures[] = {61, 70, 80, 90, 120};
#else
constexpr int kArchitectures[] = {80, 90, 120};
#endif

bool is_valid(std::string_view option) {
  constexpr std::string_view kTarget = "--gpu-architecture=sm_";
  if (!option.starts_with(kTarget)) return true;
  if (option.ends_with('a') && NVRTC_MAJOR < 12) return false;
  return std::ranges::count(kArchitectures, std::atoi(option.data() + kTarget.size())) > 0;
}

struct Program {
  std::string log;
  int (*cancels)(void*, void*) = nullptr;
};

const char* name_of(Result result) {
  if (result == kInvalidOption) return "NVRTC_ERROR_INVALID_OPTION";
  if (result == kCompilationError) return "NVRTC_ERROR_COMPILATION";
  return result == kOutOfMemory ? "NVRTC_ERROR_OUT_OF_MEMORY" : "NVRTC_ERROR_INTERNAL_ERROR";
}

Result injected(std::string_view function) {
  const Fault fault = fault_for(function);
  if (fault == Fault::none || fault == Fault::lost_device) return kSuccess;  // It needs no device.
  if (fault == Fault::build_error) {
    state_cause(kBuildLog);
    return kCompilationError;
  }
  const Result result = fault == Fault::out_of_memory ? kOutOfMemory : kInternalError;
  state_cause(name_of(result));
  return result;
}

template <typename Value>
Result answer(std::string_view function, Value* result, Value value) {
  const Result status = injected(function);
  if (status == kSuccess) *result = value;
  return status;
}

Result answer(std::string_view function, char* result, std::string_view text) {
  const Result status = injected(function);
  if (status == kSuccess) result[text.copy(result, text.size())] = '\0';
  return status;
}

}  // namespace

extern "C" {

const char* nvrtcGetErrorString(Result result) { return name_of(result); }
Result nvrtcVersion(int* major, int* minor) {
  *minor = kStandInNvrtcMinor.value();
  return answer(__func__, major, NVRTC_MAJOR);
}
Result nvrtcGetNumSupportedArchs(int* count) {
  return answer(__func__, count, static_cast<int>(std::size(kArchitectures)));
}
Result nvrtcGetSupportedArchs(int* all) {
  std::ranges::copy(kArchitectures, all);
  return injected(__func__);
}

Result nvrtcCreateProgram(Program** program, const char* /*source*/, const char* /*name*/,
                          int /*header_count*/, const char** /*headers*/, const char** /*names*/) {
  if (const Result result = injected(__func__)) return result;
  *program = new Program;
  ledger::acquire(*program, __func__);
  return kSuccess;
}
Result nvrtcDestroyProgram(Program** program) {
  if (ledger::release(*program, __func__)) delete *program;
  return injected(__func__);
}
Result nvrtcSetFlowCallback(Program* program, int (*cancels)(void*, void*), void* /*payload*/) {
  program->cancels = cancels;
  return injected(__func__);
}
Result nvrtcCompileProgram(Program* program, int option_count, const char** options) {
  if (!std::ranges::all_of(std::span(options, option_count), is_valid)) return kInvalidOption;
  // While the file that this names exists, the compiler is busy.
  if (const char* hold = std::getenv("STAND_IN_BUSY_FILE")) {
    while (std::filesystem::exists(hold)) {
      if (program->cancels != nullptr && program->cancels(nullptr, nullptr) != 0) return kCancelled;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  const Result result = injected(__func__);
  if (result == kCompilationError) program->log = kBuildLog;
  return result;
}

Result nvrtcGetCUBINSize(Program* /*program*/, size_t* size) {
  return answer(__func__, size, kStandInCubin.size() + 1);
}
Result nvrtcGetCUBIN(Program* /*program*/, char* cubin) {
  return answer(__func__, cubin, kStandInCubin);
}
Result nvrtcGetProgramLogSize(Program* program, size_t* size) {
  return answer(__func__, size, program->log.size() + 1);
}
Result nvrtcGetProgramLog(Program* program, char* log) {
  return answer(__func__, log, program->log);
}

}  // extern "C"
