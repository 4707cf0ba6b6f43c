#pragma once

#include <memory>
#include <string>

#include "dispatch/queue.hpp"
#include "os/shared_library.hpp"

// What the peers of NVIDIA's share.
namespace temper::impl::cli {

/// The newest version of one such as "libcublas.so". Fails if there is none.
SharedLibrary open_cuda_library(const std::string& name);

/// A queue on the same GPU through CUDA; null if the queue is one itself.
std::unique_ptr<Queue> cuda_queue_beside(const Queue& queue);

/// The libraries work in the thread's current context, and Temper leaves none current.
void make_context_current(const Queue& queue);

}  // namespace temper::impl::cli
