#include "elements.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"
#include "dlpack.hpp"
#include "gil.hpp"
#include "storage.hpp"

namespace temper::python {
namespace {

struct Elements {
  std::shared_ptr<Storage> storage;
  Array layout;
  intptr_t first_byte = 0;  ///< What `layout.start` is at the storage's beginning.
};

/// By rows, and not initialised.
Elements allocated(const Shape& shape, Type type, const std::string& device) {
  if (has_blocks(type)) reject_element_type("the array", facts_of(type).name);
  Array layout = {.type = type, .axes = std::vector<Axis>(shape.size())};
  int64_t bytes = layout.element_bytes();
  for (size_t i = shape.size(); i-- > 0;) {
    if (shape[i] < 0 || (shape[i] > 0 && bytes > (int64_t{1} << 60) / shape[i]))
      reject_value("no array can have the shape {}", to_string(shape));
    layout.axes[i] = {shape[i], bytes};
    bytes *= shape[i];
  }
  auto storage = std::make_shared<Storage>(device, bytes);
  if (storage->device().starts_with("cuda:")) {
    layout.place = Place::cuda;
    layout.cuda_device = std::stoi(storage->device().substr(5));
    layout.start = reinterpret_cast<intptr_t>(storage->buffer()->native());
  } else {
    layout.place = Place::opencl;
    layout.buffer = layout.whole = storage->buffer()->native();
  }
  return {std::move(storage), layout, layout.start};
}

Elements borrowed(nb::handle capsule) {
  Array layout = array_from_capsule(capsule, "the array");
  if (layout.place != Place::cuda) reject_type("only an array on a CUDA device can be shared");
  return {std::make_shared<Storage>(fmt::format("cuda:{}", layout.cuda_device),
                                    std::move(layout.owner)),
          layout};
}

Elements view(const Elements& whole, const Shape& shape, const Shape& strides,
              int64_t byte_offset) {
  Elements part = whole;
  part.layout.start += byte_offset;
  part.layout.axes.resize(shape.size());
  for (size_t i = 0; i < shape.size(); ++i) part.layout.axes[i] = {shape[i], strides.at(i)};
  return part;
}

/// Between host memory and elements that lie by rows in a buffer of Temper's.
void transfer(const Elements& elements, intptr_t host, int64_t bytes, bool to_host) {
  const GilRelease unlocked;
  const std::span data(reinterpret_cast<std::byte*>(host), static_cast<size_t>(bytes));
  Buffer& buffer = *elements.storage->buffer();
  const int64_t offset = elements.layout.start - elements.first_byte;
  to_host ? buffer.read(*elements.storage->queue(), data, offset)
          : buffer.write(*elements.storage->queue(), data, offset);
}

nb::object exported(nb::handle object, int device, bool is_versioned) {
  const auto& elements = nb::cast<const Elements&>(object);
  elements.storage->note_export();
  return capsule_of(elements.layout, device, object, is_versioned);
}

const Elements& elements_of(nb::handle array) {
  return nb::cast<const Elements&>(array.attr("_elements"));
}

class TemperArrays final : public Library {
 public:
  explicit TemperArrays(nb::handle module) : array_class_(module.attr("Array")) {}

  std::string_view title() const override { return "Temper"; }

  Array describe(nb::handle array, std::string_view /*name*/, Access /*access*/) const override {
    return elements_of(array).layout;
  }

  nb::object allocate(const Operand& like, const Shape& shape, Type type) const override {
    return array_class_(allocated(shape, type, elements_of(like.object).storage->device()));
  }

  Ordering ordering_for(std::span<const Operand> operands) const override {
    const Storage& first = *elements_of(operands.front().object).storage;
    for (const Operand& operand : operands.subspan(1)) {
      const std::string& device = elements_of(operand.object).storage->device();
      if (device == first.device()) continue;
      reject_value("{} is on {} but {} is on {}; they must be on one device", operands.front().name,
                   first.device(), operand.name, device);
    }
    return {first.queue()};
  }

 private:
  nb::object array_class_;
};

}  // namespace

const Library& temper_library(nb::handle module) {
  static const auto& library = *new TemperArrays(module);
  return library;
}

void bind_elements(nb::module_& module) {
  const auto strides_of = [](const Elements& elements) {
    Shape strides;
    for (const Axis& axis : elements.layout.axes) strides.push_back(axis.stride);
    return to_tuple(strides);
  };
  nb::class_<Elements>(module, "Elements")
      .def_prop_ro("shape",
                   [](const Elements& elements) { return to_tuple(elements.layout.shape()); })
      .def_prop_ro("strides", strides_of)
      .def_prop_ro("type_name",
                   [](const Elements& elements) { return facts_of(elements.layout.type).name; })
      .def_prop_ro("device", [](const Elements& elements) { return elements.storage->device(); })
      .def_prop_ro("is_borrowed",
                   [](const Elements& elements) { return elements.storage->buffer() == nullptr; })
      .def("view", view)
      .def("transfer", transfer, kInCallScope)
      .def("exported", exported)
      .def(
          "wait",
          [](const Elements& elements) {
            without_gil([&] { elements.storage->queue()->finish(); });
          },
          kInCallScope);
  module.def(
      "allocated",
      [](const Shape& shape, const std::string& type, nb::handle device) {
        return allocated(shape, type_named(type, "the array"), device_name_of(device));
      },
      nb::arg(), nb::arg(), nb::arg().none(), kInCallScope);
  module.def(
      "id_of",
      [](const std::string& device) { return std::string(queue_of_arrays(device)->device().id); },
      kInCallScope);
  module.def("borrowed", borrowed, kInCallScope);
  module.def(
      "stream_of",
      [](const std::string& device) {
        return reinterpret_cast<intptr_t>(queue_of_arrays(device)->native());
      },
      kInCallScope);
}

}  // namespace temper::python
