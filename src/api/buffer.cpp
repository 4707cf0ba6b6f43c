#include "api/arguments.hpp"
#include "api/boundary.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

/// The buffer's memory, once a copy to or from it is known to be sound.
Memory memory_for_copy(temper_queue* queue, const temper_buffer* buffer, int64_t offset,
                       int64_t bytes, const void* host) {
  const Memory memory =
      memory_of(required(buffer, "the buffer"), required(queue, "the queue").queue, "the buffer");
  if (offset < 0 || bytes < 0 || bytes > memory.bytes - offset) {
    reject("cannot copy {} bytes at offset {} of a buffer of {} bytes", bytes, offset,
           memory.bytes);
  }
  if (host == nullptr && bytes > 0) reject("the host pointer is null");
  return memory;
}

}  // namespace

temper_status temper_buffer_create(const temper_queue* queue, int64_t bytes,
                                   temper_buffer** buffer) {
  return create(buffer, "buffer",
                [&] { return Buffer(required(queue, "the queue").queue.device(), bytes); });
}

temper_status temper_buffer_create_over(const temper_queue* queue, void* host, int64_t bytes,
                                        temper_buffer** buffer) {
  return create(buffer, "buffer", [&] {
    if (host == nullptr || bytes == 0) reject("the host's memory is null or empty");
    return Buffer(required(queue, "the queue").queue.device(), bytes, host);
  });
}

void temper_buffer_release(temper_buffer* buffer) { release(buffer); }

temper_status temper_buffer_native(const temper_buffer* buffer, void** native) {
  return guarded(
      [&] { required(native, "native") = required(buffer, "the buffer").buffer.memory().handle; });
}

temper_status temper_buffer_write(temper_queue* queue, temper_buffer* buffer, int64_t byte_offset,
                                  int64_t bytes, const void* from) {
  return guarded([&] {
    const Memory memory = memory_for_copy(queue, buffer, byte_offset, bytes, from);
    queue->queue.stream().write(memory, byte_offset,
                                {static_cast<const std::byte*>(from), static_cast<size_t>(bytes)});
  });
}

temper_status temper_buffer_read(temper_queue* queue, const temper_buffer* buffer,
                                 int64_t byte_offset, int64_t bytes, void* to) {
  return guarded([&] {
    const Memory memory = memory_for_copy(queue, buffer, byte_offset, bytes, to);
    queue->queue.stream().read(memory, byte_offset,
                               {static_cast<std::byte*>(to), static_cast<size_t>(bytes)});
  });
}

temper_status temper_host_buffer_create(const temper_queue* queue, int64_t bytes,
                                        temper_host_buffer** buffer) {
  return guarded([&] {
    auto& result = required(buffer, "buffer");
    const auto& device = required(queue, "the queue").queue.device();
    if (bytes < 0) reject("a buffer cannot have {} bytes", bytes);
    begin_driver_use();
    // Drivers refuse empty buffers.
    result = new temper_host_buffer{device, device->allocate_on_host(std::max<int64_t>(bytes, 1))};
  });
}

void temper_host_buffer_release(temper_host_buffer* buffer) { release(buffer); }

temper_status temper_host_buffer_data(const temper_host_buffer* buffer, void** data) {
  return guarded([&] { required(data, "data") = required(buffer, "the buffer").memory->data(); });
}
