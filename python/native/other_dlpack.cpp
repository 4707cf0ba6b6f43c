#include "cuda_driver.hpp"
#include "dlpack.hpp"
#include "gil.hpp"
#include "library.hpp"

namespace temper::python {
namespace {

/// Any library of which only __dlpack__ is known. It puts its work before the legacy stream's.
class OtherDlpack final : public Library {
 public:
  std::string_view title() const override { return "another DLPack library"; }

  Array describe(nb::handle array, std::string_view name, Access /*access*/) const override try {
    int device_type = 0;
    if (!nb::try_cast(array.attr("__dlpack_device__")()[0], device_type)) {
      reject_type("{} is a {}, whose __dlpack_device__ names no device", name,
                  class_name_of(array));
    }
    const bool is_cuda = place_of_dlpack_device(device_type, name) == Place::cuda;
    const nb::object stream = is_cuda ? nb::object(nb::int_(kLegacyStream)) : nb::none();
    const nb::object to_capsule = array.attr("__dlpack__");
    nb::object capsule;
    try {
      capsule =
          to_capsule(nb::arg("stream") = stream, nb::arg("max_version") = nb::make_tuple(1, 0));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_TypeError)) throw;
      capsule = to_capsule(nb::arg("stream") = stream);  // A producer from before DLPack 1.0.
    }
    return array_from_capsule(capsule, name);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_BufferError)) throw;
    reject_type("{} cannot be shared through DLPack: {}", name, first_line_of(error));
  }

  nb::object allocate(const Operand& like, const Shape& /*shape*/, Type /*type*/) const override {
    reject_type("a result cannot be allocated beside a {}; give an array for it",
                class_name_of(like.object));
  }

  Ordering ordering_for(std::span<const Operand> operands) const override {
    return {.queue = cuda_queue(operands.front().array.cuda_device, kLegacyStream),
            .needs_completion = true};
  }

  // The producer cannot be told to put its next work after Temper's.
  void note_work(std::span<const Operand> /*operands*/, const Event& completion) const override {
    if (completion.handle() == nullptr) return;
    const GilRelease unlocked;
    completion.wait();
  }
};

}  // namespace

const Library& other_dlpack_library() {
  static const OtherDlpack library;
  return library;
}

}  // namespace temper::python
