#include "compat/clblast/refusal.hpp"

#include <temper/temper.hpp>

#include "compat/clblast/log.hpp"

namespace temper::clblast_face {
namespace {

StatusCode status_of(temper_status status) {
  switch (status) {
    case TEMPER_INVALID_ARGUMENT: return StatusCode::kInvalidValue;
    case TEMPER_UNSUPPORTED: return StatusCode::kNotImplemented;
    case TEMPER_OUT_OF_MEMORY: return StatusCode::kTempBufferAllocFailure;
    case TEMPER_BUILD_FAILED: return StatusCode::kOpenCLBuildProgramFailure;
    case TEMPER_FILE_ERROR: return StatusCode::kDatabaseError;
    case TEMPER_INTERNAL_ERROR: return StatusCode::kUnexpectedError;
    default: return StatusCode::kUnknownError;
  }
}

}  // namespace

StatusCode status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const Error& error) {
    log_warning(error.what());
    return status_of(error.status());
  } catch (const std::bad_alloc&) {
    return StatusCode::kOpenCLOutOfHostMemory;
  } catch (...) {
    return StatusCode::kUnexpectedError;
  }
}

}  // namespace temper::clblast_face
