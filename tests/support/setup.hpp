#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "dispatch/queue.hpp"
#include "routines/example.hpp"

namespace temper::testing {

/// The device that TEMPER_DEVICE names. It stays open, so that each kernel is built once.
const std::shared_ptr<impl::Device>& test_device();

/// A CPU runtime takes seconds to build a kernel, so tests try fewer there.
bool on_cpu();

/// A queue on the test device with the shipped records, and none of the user's.
impl::Queue new_queue();

/// Makes the config the queue's first choice for every product.
void force(impl::Queue& queue, const impl::Config& config);

/// The pairs of input and output types that products have.
std::vector<std::pair<impl::DType, impl::DType>> product_types(const impl::DeviceInfo& device);

/// With the hardware and the extensions that the shipped rules give it.
impl::DeviceInfo described(const impl::DeviceInfo& device);

/// An NVIDIA GPU under CUDA, of compute capability 75, 80 or 90.
impl::DeviceInfo described_nvidia_gpu(int architecture);

}  // namespace temper::testing
