// Stands in for libnvrtc.so.13. It compiles anything, at once.

#include "faults/drivers/nvrtc.hpp"

#include <string>

#include "faults/drivers/injector.hpp"
#include "faults/drivers/ledger.hpp"

using namespace temper::testing;

namespace {

enum Result { kSuccess = 0, kOutOfMemory = 1, kCompilationError = 6, kInternalError = 11 };

struct Program {
  std::string log;
};

const char* name_of(Result result) {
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
  *minor = 99;  // No toolkit has built-ins for it.
  return answer(__func__, major, kStandInCudaMajor);
}
Result nvrtcGetNumSupportedArchs(int* count) { return answer(__func__, count, 1); }
Result nvrtcGetSupportedArchs(int* all) { return answer(__func__, all, kStandInArchitecture); }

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
Result nvrtcCompileProgram(Program* program, int /*option_count*/, const char** /*options*/) {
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
