#pragma once

#include "array.hpp"

namespace temper::python {

/// The array that a capsule from __dlpack__ holds. It keeps the capsule.
Array array_from_capsule(nb::handle capsule, std::string_view name);

/// For __dlpack__ to give. The tensor keeps `owner`.
nb::object capsule_of(const Array& array, int device, nb::handle owner, bool is_versioned);

/// From DLPack's code for a type of device.
Place place_of_dlpack_device(int device_type, std::string_view name);

/// DLPack's table of C functions, which describe an array without a call through Python.
class ExchangeTable {
 public:
  /// False if the class offers no table that can be used.
  explicit ExchangeTable(nb::handle array_class);
  explicit operator bool() const { return functions_ != nullptr; }

  Array describe(nb::handle array, std::string_view name) const;
  intptr_t current_stream(int cuda_device) const;

 private:
  struct Functions;
  const Functions* functions_ = nullptr;
};

}  // namespace temper::python
