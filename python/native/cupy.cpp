#include "library.hpp"

namespace temper::python {
namespace {

class CuPy final : public Library {
 public:
  explicit CuPy(nb::handle cupy)
      : empty_(cupy.attr("empty")),
        current_stream_(cupy.attr("cuda").attr("get_current_stream")),
        current_device_(cupy.attr("cuda").attr("runtime").attr("getDevice")),
        is_hip_(nb::cast<bool>(cupy.attr("cuda").attr("runtime").attr("is_hip"))) {}

  std::string_view title() const override { return "CuPy"; }

  // Its __dlpack__ is slower than its attributes, and rounds strides to whole elements.
  Array describe(nb::handle array, std::string_view name, Access /*access*/) const override {
    if (is_hip_) reject_type("{} is in ROCm's memory, which Temper cannot reach", name);
    Array described = layout_from_attributes(array, name);
    const nb::object data = array.attr("data");
    described.place = Place::cuda;
    described.cuda_device = nb::cast<int>(data.attr("device_id"));
    described.start = nb::cast<intptr_t>(data.attr("ptr"));
    return described;
  }

  nb::object allocate(const Operand& like, const Shape& shape, Type type) const override {
    const nb::object dtype = type == like.array.type ? nb::object(like.object.attr("dtype"))
                                                     : nb::str(facts_of(type).name);
    if (nb::cast<int>(current_device_()) == like.array.cuda_device) {
      return empty_(to_tuple(shape), dtype);
    }
    const nb::object device = like.object.attr("device");
    const auto leave = [&] { device.attr("__exit__")(nb::none(), nb::none(), nb::none()); };
    device.attr("__enter__")();
    nb::object array;
    try {
      array = empty_(to_tuple(shape), dtype);
    } catch (const nb::python_error&) {
      leave();
      throw;
    }
    leave();
    return array;
  }

  Ordering ordering_for(std::span<const Operand> operands) const override {
    const int device = operands.front().array.cuda_device;
    const nb::object stream = current_stream_(device);
    return {cuda_queue(device, nb::cast<intptr_t>(stream.attr("ptr")), stream)};
  }

 private:
  nb::object empty_;
  nb::object current_stream_;
  nb::object current_device_;
  bool is_hip_;
};

}  // namespace

const Library& cupy_library(nb::handle cupy) {
  static const auto& library = *new CuPy(cupy);
  return library;
}

}  // namespace temper::python
