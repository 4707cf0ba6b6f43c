#include "storage.hpp"

#include <bit>
#include <map>

#include "gil.hpp"

namespace temper::python {

/// A device's queue, and its unused buffers. Drivers are slow to allocate, and CUDA waits for the
/// device before it frees.
struct Storage::Pool {
  std::string device;
  SharedQueue queue;
  int64_t room;  ///< In bytes, for more unused buffers.
  std::multimap<int64_t, Buffer> unused;
};

namespace {

/// Never destroyed, because at exit the drivers may be gone first.
Storage::Pool& pool_of(const std::string& name) {
  static auto& by_name = *new std::map<std::string, Storage::Pool*>;
  if (const auto found = by_name.find(name); found != by_name.end()) return *found->second;
  const DeviceInfo info = without_gil([&] { return find_device(name); });
  const SharedQueue queue = own_queue(info.id);
  Storage::Pool*& pool = by_name[info.id];
  if (pool == nullptr) pool = new Storage::Pool{info.id, queue, info.memory_bytes / 8};
  return *(by_name[name] = pool);
}

/// Within a sixteenth, so that arrays of nearly one size share their buffers.
int64_t rounded_size(int64_t bytes) {
  const auto step = std::max<int64_t>(
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes))) / 16, 256);
  return std::max<int64_t>((bytes + step - 1) / step, 1) * step;
}

}  // namespace

Storage::Storage(const std::string& device, int64_t bytes) : pool_(pool_of(device)) {
  const int64_t size = rounded_size(bytes);
  if (const auto found = pool_.unused.find(size); found != pool_.unused.end()) {
    buffer_ = std::move(pool_.unused.extract(found).mapped());
    pool_.room += size;
    return;
  }
  try {
    buffer_.emplace(*pool_.queue, Type::i8, size);
  } catch (const Error&) {
    for (const auto& [unused_size, buffer] : std::exchange(pool_.unused, {}))
      pool_.room += unused_size;
    buffer_.emplace(*pool_.queue, Type::i8, bytes);
  }
}

Storage::Storage(const std::string& device, nb::object owner)
    : pool_(pool_of(device)), owner_(std::move(owner)) {}

Storage::~Storage() {
  // Its library would give the memory to other work, without waiting for ours.
  if (owner_.is_valid()) temper_queue_finish(pool_.queue->handle());
  if (!buffer_ || is_exported_ || buffer_->size() > pool_.room) return;
  pool_.room -= buffer_->size();
  pool_.unused.emplace(buffer_->size(), std::move(*buffer_));
}

const std::string& Storage::device() const { return pool_.device; }
const SharedQueue& Storage::queue() const { return pool_.queue; }

SharedQueue queue_of_arrays(const std::string& device) { return pool_of(device).queue; }

}  // namespace temper::python
