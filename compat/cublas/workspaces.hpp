#pragma once

#include "compat/cublas/call.hpp"

namespace temper::cublas_face {

/// What the program has given the handle, if anything.
Workspace workspace_of(void* handle);

}  // namespace temper::cublas_face
