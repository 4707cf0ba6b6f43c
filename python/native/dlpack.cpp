#include "dlpack.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>

namespace temper::python {
namespace {

// The layouts are those of DLPack 1.3's dlpack.h, which is newer than distributions' packages.

using Tensor = nb::dlpack::dltensor;

struct Version {
  uint32_t major;
  uint32_t minor;
};

struct VersionedTensor {
  Version version;
  void* manager;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  Tensor tensor;
};

struct ManagedTensor {
  Tensor tensor;
  void* manager;
  void (*deleter)(ManagedTensor*);
};

/// What a tensor of ours points to.
struct Exported {
  nb::object owner;
  Shape shape, strides;
  VersionedTensor versioned;
  ManagedTensor plain;
};

/// A consumer may call it from any thread, and even after Python has ended.
template <typename Managed>
void release(Managed* managed) {
  if (Py_IsInitialized() == 0) return;
  const nb::gil_scoped_acquire locked;
  delete static_cast<Exported*>(managed->manager);
}

/// A consumer renames the capsule that it takes.
template <typename Managed, const char* label>
void release_unless_taken(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, label) != 0)
    release(static_cast<Managed*>(PyCapsule_GetPointer(capsule, label)));
}

constexpr char kVersionedLabel[] = "dltensor_versioned";
constexpr char kPlainLabel[] = "dltensor";
constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kIsCopy = 2;

Type type_of(const nb::dlpack::dtype& dtype, std::string_view name) {
  const auto* facts = std::ranges::find_if(kElementTypes, [&](const ElementType& candidate) {
    return dtype.code == candidate.dlpack_code && dtype.bits == 8 * candidate.bytes;
  });
  if (facts != kElementTypes.end() && dtype.lanes == 1) return facts->type;
  constexpr std::array kKinds = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const char* kind = dtype.code < kKinds.size() ? kKinds.at(dtype.code) : "float";
  reject_element_type(name, fmt::format("{}{}{}", kind, dtype.bits,
                                        dtype.lanes == 1 ? "" : fmt::format("x{}", dtype.lanes)));
}

Array array_of(const Tensor& tensor, std::string_view name) {
  const Place place = place_of_dlpack_device(tensor.device.device_type, name);
  Array array = {
      .place = place,
      .cuda_device = place == Place::cuda ? tensor.device.device_id : 0,
      .start = reinterpret_cast<intptr_t>(tensor.data) + static_cast<intptr_t>(tensor.byte_offset),
      .type = type_of(tensor.dtype, name),
      .axes = std::vector<Axis>(tensor.ndim)};
  uint64_t row_major_stride = 1;
  for (int i = tensor.ndim - 1; i >= 0; --i) {
    // Some producers divide a negative stride as if it had no sign, which wrapping undoes.
    const uint64_t stride = tensor.strides != nullptr ? tensor.strides[i] : row_major_stride;
    array.axes[i] = {tensor.shape[i], static_cast<int64_t>(stride * array.element_bytes())};
    row_major_stride *= tensor.shape[i];
  }
  if (tensor.data == nullptr && !array.empty()) reject_type("{} has no memory of its own", name);
  return array;
}

}  // namespace

nb::object capsule_of(const Array& array, int device, nb::handle owner, bool is_versioned) {
  auto exported =
      std::make_unique<Exported>(Exported{.owner = nb::borrow(owner), .shape = array.shape()});
  for (const Axis& axis : array.axes)
    exported->strides.push_back(axis.stride / array.element_bytes());
  constexpr int kOpenCl = 4;
  const bool is_cuda = array.place == Place::cuda;
  Tensor tensor;
  tensor.data = is_cuda ? reinterpret_cast<void*>(array.start) : array.buffer;
  tensor.byte_offset = is_cuda ? 0 : array.start;
  tensor.device = {is_cuda ? nb::device::cuda::value : kOpenCl, device};
  tensor.ndim = static_cast<int32_t>(array.axes.size());
  tensor.dtype = {facts_of(array.type).dlpack_code, static_cast<uint8_t>(8 * array.element_bytes()),
                  1};
  tensor.shape = exported->shape.data();
  tensor.strides = exported->strides.data();
  exported->versioned = {
      {1, 0}, exported.get(), release<VersionedTensor>, array.read_only ? kReadOnly : 0, tensor};
  exported->plain = {tensor, exported.get(), release<ManagedTensor>};
  Exported& kept = *exported.release();
  return nb::steal(is_versioned
                       ? PyCapsule_New(&kept.versioned, kVersionedLabel,
                                       release_unless_taken<VersionedTensor, kVersionedLabel>)
                       : PyCapsule_New(&kept.plain, kPlainLabel,
                                       release_unless_taken<ManagedTensor, kPlainLabel>));
}

Place place_of_dlpack_device(int device_type, std::string_view name) {
  switch (device_type) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value: return Place::host;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return Place::cuda;
    default:
      reject_type("{} is on a device of DLPack's type {}; it must be on the host or a CUDA device",
                  name, device_type);
  }
}

Array array_from_capsule(nb::handle capsule, std::string_view name) {
  const auto content = [&](const char* label) {
    const bool has_it = PyCapsule_IsValid(capsule.ptr(), label) != 0;
    return has_it ? PyCapsule_GetPointer(capsule.ptr(), label) : nullptr;
  };
  Array array;
  if (const auto* versioned = static_cast<const VersionedTensor*>(content(kVersionedLabel));
      versioned != nullptr && versioned->version.major == 1) {
    array = array_of(versioned->tensor, name);
    array.read_only = (versioned->flags & (kReadOnly | kIsCopy)) != 0;
  } else if (const auto* tensor = static_cast<const Tensor*>(content(kPlainLabel))) {
    array = array_of(*tensor, name);
    array.read_only = true;  // Before DLPack 1.0, a producer could not say.
  } else {
    reject_type("{}'s __dlpack__ gave no tensor of DLPack 0 or 1", name);
  }
  array.owner = nb::borrow(capsule);  // It is not marked as used, so it releases the tensor itself.
  return array;
}

struct ExchangeTable::Functions {
  Version version;
  const Functions* older;
  std::array<void*, 3> for_owned_tensors;
  int (*describe)(PyObject* array, Tensor* tensor);
  int (*current_stream)(int32_t device_type, int32_t device, void** stream);
};

ExchangeTable::ExchangeTable(nb::handle array_class) {
  constexpr const char* kLabel = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(array_class, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), kLabel) == 0) return;
  const auto* table = static_cast<const Functions*>(PyCapsule_GetPointer(capsule.ptr(), kLabel));
  while (table != nullptr && table->version.major != 1) table = table->older;
  if (table != nullptr && table->describe != nullptr) functions_ = table;
}

Array ExchangeTable::describe(nb::handle array, std::string_view name) const {
  Tensor tensor;
  if (functions_->describe(array.ptr(), &tensor) != 0) throw nb::python_error();
  return array_of(tensor, name);
}

intptr_t ExchangeTable::current_stream(int cuda_device) const {
  void* stream = nullptr;
  if (functions_->current_stream(nb::device::cuda::value, cuda_device, &stream) != 0) {
    throw nb::python_error();
  }
  return reinterpret_cast<intptr_t>(stream);
}

}  // namespace temper::python
