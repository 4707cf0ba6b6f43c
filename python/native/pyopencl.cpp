#include "library.hpp"

namespace temper::python {
namespace {

intptr_t handle_of(nb::handle object) { return nb::cast<intptr_t>(object.attr("int_ptr")); }

/// An output's queue before an input's.
nb::object queue_of(std::span<const Operand> operands) {
  for (const bool of_output : {true, false}) {
    for (const Operand& operand : operands) {
      nb::object queue = operand.object.attr("queue");
      if (operand.is_output() == of_output && !queue.is_none()) return queue;
    }
  }
  reject_value("none of the PyOpenCL arrays has a queue; give one to them by with_queue");
}

class PyOpenCl final : public Library {
 public:
  explicit PyOpenCl(nb::handle pyopencl) : cl_(nb::borrow(pyopencl)) {}

  std::string_view title() const override { return "PyOpenCL"; }

  Array describe(nb::handle array, std::string_view name, Access /*access*/) const override {
    Array described = layout_from_attributes(array, name);
    described.place = Place::opencl;
    if (described.empty()) return described;

    const nb::object buffer = array.attr("base_data");
    if (!nb::isinstance(buffer, cl_.attr("MemoryObjectHolder"))) {
      reject_type("{} lies in a {}; it must lie in an OpenCL buffer", name, class_name_of(buffer));
    }
    const auto property = [&](const char* which) {
      return buffer.attr("get_info")(cl_.attr("mem_info").attr(which));
    };
    const nb::object parent = property("ASSOCIATED_MEMOBJECT");
    described.buffer = reinterpret_cast<void*>(handle_of(buffer));
    described.start = nb::cast<intptr_t>(array.attr("offset"));
    described.whole = reinterpret_cast<void*>(handle_of(parent.is_none() ? buffer : parent));
    described.buffer_start = parent.is_none() ? 0 : nb::cast<int64_t>(property("OFFSET"));
    described.read_only = (nb::cast<int64_t>(property("FLAGS")) &
                           nb::cast<int64_t>(cl_.attr("mem_flags").attr("READ_ONLY"))) != 0;
    return described;
  }

  nb::object allocate(const Operand& like, const Shape& shape, Type type) const override {
    const nb::object queue = like.object.attr("queue");
    return cl_.attr("array").attr("Array")(queue.is_none() ? like.object.attr("context") : queue,
                                           to_tuple(shape), facts_of(type).name,
                                           nb::arg("allocator") = like.object.attr("allocator"));
  }

  Ordering ordering_for(std::span<const Operand> operands) const override {
    const intptr_t queue = handle_of(queue_of(operands));
    Ordering ordering = {.queue = opencl_queue(queue), .needs_completion = true};
    for (const Operand& operand : operands) {
      // An event of a queue that is never flushed may never complete.
      const nb::object own = operand.object.attr("queue");
      if (!own.is_none() && handle_of(own) != queue) own.attr("flush")();
      for (const nb::handle event : operand.object.attr("events")) {
        ordering.wait_for.push_back(
            Event::from_opencl(reinterpret_cast<_cl_event*>(handle_of(event))));
      }
    }
    return ordering;
  }

  // Inputs get the event too, so that what overwrites them later waits for it.
  void note_work(std::span<const Operand> operands, const Event& completion) const override {
    const nb::object event =
        cl_.attr("Event").attr("from_int_ptr")(reinterpret_cast<intptr_t>(completion.native()));
    for (const Operand& operand : operands) operand.object.attr("add_event")(event);
  }

 private:
  nb::object cl_;
};

}  // namespace

const Library& pyopencl_library(nb::handle pyopencl) {
  static const auto& library = *new PyOpenCl(pyopencl);
  return library;
}

}  // namespace temper::python
