#include "compat/cublas/server.h"

#include <algorithm>
#include <new>

#include "compat/common/offload.hpp"
#include "compat/common/report.hpp"
#include "compat/cublas/routines.hpp"
#include "os/log.hpp"

namespace temper::cublas_face {
namespace {

constexpr Function kFunctions[] = {
#define FUNCTION(name, count, routine, type, form) {#name, routine, Type::type, Form::form},
#include "compat/cublas/functions.h"
};

bool is_known_release(const Binding& binding) {
  constexpr int kMajorVersion = 0;
  const bool is_lt = binding.function.routine == lt_matmul;
  int major = 0;
  if (is_lt ? binding.lt.is_complete() : binding.cublas.is_complete()) {
    (is_lt ? binding.lt.cublasLtGetProperty : binding.cublas.cublasGetProperty)(kMajorVersion,
                                                                                &major);
  }
  return major == 12 || major == 13;
}

Status serve(const Binding& binding, const intptr_t* arguments) {
  const Function& function = binding.function;
  CublasCall call(binding, arguments);
  Status status = kLeftToCublas;
  try {
    if (binding.is_known_release && compat::offload_setting() != compat::Offload::never) {
      status = function.routine(call);
    }
    if (status == kLeftToCublas && function.form != Form::watched) {
      compat::count_call(function.name, "cublas");
    }
  } catch (const std::exception& error) {
    impl::log::debug("{}: {}", function.name, error.what());
    if (call.has_run()) return kExecutionFailed;
  }
  return status;
}

}  // namespace
}  // namespace temper::cublas_face

using namespace temper::cublas_face;

[[gnu::visibility("default")]] void* temper_cublas_bind(const char* function, void* library) {
  const Function& row = *std::ranges::find(kFunctions, function, &Function::name);
  auto* binding = new (std::nothrow) Binding{row, Cublas(library), CublasLt(library)};
  if (binding != nullptr) binding->is_known_release = is_known_release(*binding);
  return binding;
}

[[gnu::visibility("default")]] int temper_cublas_serve(void* binding, const intptr_t* arguments) {
  return serve(*static_cast<const Binding*>(binding), arguments);
}
