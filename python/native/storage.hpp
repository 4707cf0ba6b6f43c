#pragma once

#include <optional>

#include "queues.hpp"

namespace temper::python {

/// Device memory that arrays share. All work on it goes through one queue, in order, so memory that
/// is released can serve another array at once. It is made and destroyed with the GIL.
class Storage {
 public:
  /// `device` is an id or part of a name, or empty for the default.
  Storage(const std::string& device, int64_t bytes);

  /// Another library's memory, which lasts as long as `owner`.
  Storage(const std::string& device, nb::object owner);

  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  const std::string& device() const;
  const SharedQueue& queue() const;

  /// Null for another library's.
  Buffer* buffer() { return buffer_ ? &*buffer_ : nullptr; }

  /// Another library may use it, on a stream that is not ours.
  void note_export() { is_exported_ = true; }

  struct Pool;

 private:
  Pool& pool_;
  std::optional<Buffer> buffer_;
  nb::object owner_;
  bool is_exported_ = false;
};

/// The queue of a device's arrays.
SharedQueue queue_of_arrays(const std::string& device);

}  // namespace temper::python
