// The queues that calls run on. They are kept, because each holds its plans and scratch memory.
#pragma once

#include <memory>
#include <string>
#include <temper/temper.hpp>

#include "errors.hpp"

namespace temper::python {

using SharedQueue = std::shared_ptr<Queue>;

/// `device` is an id or part of a name, or empty for the default.
SharedQueue own_queue(const std::string& device);

SharedQueue opencl_queue(intptr_t command_queue);

/// `owner`, if there is one, is held for as long as the queue is kept.
SharedQueue cuda_queue(int device, intptr_t stream, nb::handle owner = {});

}  // namespace temper::python
