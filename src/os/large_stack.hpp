#pragma once

#include <functional>

namespace temper::impl {

/// Runs `job` on this thread with megabytes of stack: on a temporary one if its own has too little.
void run_on_large_stack(const std::function<void()>& job);

}  // namespace temper::impl
