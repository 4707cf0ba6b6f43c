#include <algorithm>

#include "dlpack.hpp"
#include "library.hpp"

namespace temper::python {
namespace {

constexpr std::string_view kRemedy = "wrap the call in a torch.library.custom_op";

/// Tells whether this thread's operations are being recorded or faked. PyTorch has no public way.
class TraceDetector {
 public:
  explicit TraceDetector(nb::handle torch)
      : core_(torch.attr("_C")),
        is_jit_tracing_(nb::getattr(core_, "_is_tracing", nb::none())),
        count_modes_(core_.attr("_len_torch_dispatch_stack")),
        is_key_included_(core_.attr("_dispatch_tls_is_dispatch_key_included")),
        is_key_excluded_(core_.attr("_dispatch_tls_is_dispatch_key_excluded")),
        pre_dispatch_(core_.attr("DispatchKey").attr("PreDispatch")) {}

  bool is_tracing() const {
    if (!is_jit_tracing_.is_none() && nb::cast<bool>(is_jit_tracing_())) return true;
    // torch.export's tracer is not on the stack of modes. The body of an operator excludes it.
    if (nb::cast<bool>(is_key_included_(pre_dispatch_)) &&
        !nb::cast<bool>(is_key_excluded_(pre_dispatch_))) {
      return true;
    }
    if (nb::cast<int>(count_modes_()) == 0) return false;
    // Other modes, such as FlopCounterMode, only watch.
    return std::ranges::any_of(std::array{"PROXY", "FAKE", "FUNCTIONAL"}, [&](const char* mode) {
      const nb::object key = core_.attr("_TorchDispatchModeKey").attr(mode);
      return !core_.attr("_get_dispatch_mode")(key).is_none();
    });
  }

 private:
  nb::object core_;
  nb::object is_jit_tracing_;  ///< PyTorch is retiring that tracer.
  nb::object count_modes_;
  nb::object is_key_included_;
  nb::object is_key_excluded_;
  nb::object pre_dispatch_;
};

class Torch final : public Library {
 public:
  explicit Torch(nb::handle torch)
      : torch_(nb::borrow(torch)),
        tensor_class_(torch.attr("Tensor")),
        forward_ad_(torch.attr("autograd").attr("forward_ad")),
        increment_version_(torch.attr("autograd").attr("graph").attr("increment_version")),
        is_autocasting_(torch.attr("_C").attr("_is_any_autocast_enabled")),
        is_transforming_(torch.attr("_C").attr("_are_functorch_transforms_active")),
        table_(tensor_class_),
        detector_(torch) {}

  std::string_view title() const override { return "PyTorch"; }

  void require_eager_mode() const override {
    if (detector_.is_tracing()) {
      reject_value("PyTorch is tracing, and the trace would leave out Temper's work; {}", kRemedy);
    }
  }

  bool watches(nb::handle a, nb::handle b) const override {
    const auto is_watched = [&](nb::handle tensor) {
      return !is_of_plain_class(tensor) || needs_gradient(tensor);
    };
    return is_watched(a) || is_watched(b) || may_have_tangents() ||
           nb::cast<bool>(is_autocasting_()) || detector_.is_tracing();
  }

  bool may_have_tangents() const override {
    return nb::cast<int>(forward_ad_.attr("_current_level")) >= 0 ||
           nb::cast<bool>(is_transforming_());
  }

  // DLPack knows nothing of derivatives, nor of a conjugation or negation that is still to be done.
  Array describe(nb::handle tensor, std::string_view name, Access access) const override {
    require_plain_class(tensor, name);
    require_no_derivative(tensor, name);
    if (nb::cast<bool>(tensor.attr("is_neg")())) {
      if (access != Access::read) reject_value("{} is a negated view; only inputs can be", name);
      const nb::object resolved = tensor.attr("resolve_neg")();
      Array array = describe(resolved, name, access);
      array.owner = resolved;
      return array;
    }
    Array array = exported(tensor, name);
    // A functional or freed tensor has a null pointer, to which PyTorch adds the offset.
    const auto offset = nb::cast<int64_t>(tensor.attr("storage_offset")());
    if (array.start == offset * array.element_bytes() && !array.empty()) {
      reject_type("{} has no memory of its own", name);
    }
    const bool is_complex = array.type == Type::c32 || array.type == Type::c64;
    array.conjugated = is_complex && nb::cast<bool>(tensor.attr("is_conj")());
    array.read_only = false;
    return array;
  }

  nb::object allocate(const Operand& like, const Shape& shape, Type type) const override {
    if (type == like.array.type) return like.object.attr("new_empty")(to_tuple(shape));
    return like.object.attr("new_empty")(to_tuple(shape),
                                         nb::arg("dtype") = torch_.attr(facts_of(type).name));
  }

  Ordering ordering_for(std::span<const Operand> operands) const override {
    const int device = operands.front().array.cuda_device;
    if (table_) return {cuda_queue(device, table_.current_stream(device))};
    const nb::object stream = torch_.attr("cuda").attr("current_stream")(device);
    return {cuda_queue(device, nb::cast<intptr_t>(stream.attr("cuda_stream")))};
  }

  // So that autograd notices if a tensor that it saved has changed.
  void note_work(std::span<const Operand> operands, const Event& /*completion*/) const override {
    for (const Operand& operand : operands) {
      if (operand.is_output() && !operand.is_new) increment_version_(operand.object);
    }
  }

 private:
  /// A class with its own __torch_dispatch__ decides what its memory means, if it has any.
  bool is_of_plain_class(nb::handle tensor) const {
    constexpr const char* kHook = "__torch_dispatch__";
    const nb::handle given = tensor.type();
    return given.is(tensor_class_) || given.attr(kHook).is(tensor_class_.attr(kHook));
  }

  bool needs_gradient(nb::handle tensor) const {
    return nb::cast<bool>(tensor.attr("requires_grad")) &&
           nb::cast<bool>(torch_.attr("is_grad_enabled")());
  }

  void require_plain_class(nb::handle tensor, std::string_view name) const {
    if (is_of_plain_class(tensor)) return;
    reject_type("{} is a {}, which has operations of its own; give a plain tensor, or {}", name,
                class_name_of(tensor), kRemedy);
  }

  void require_no_derivative(nb::handle tensor, std::string_view name) const {
    if (needs_gradient(tensor)) {
      reject_value("{} requires a gradient, and Temper records none; use detach() or no_grad()",
                   name);
    }
    if (nb::cast<int>(forward_ad_.attr("_current_level")) >= 0 &&
        !forward_ad_.attr("unpack_dual")(tensor).attr("tangent").is_none()) {
      reject_value("{} has a forward-mode tangent, and Temper computes none; use detach()", name);
    }
  }

  Array exported(nb::handle tensor, std::string_view name) const try {
    if (table_) return table_.describe(tensor, name);
    return array_from_capsule(torch_.attr("to_dlpack")(tensor), name);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_RuntimeError) && !error.matches(PyExc_BufferError)) throw;
    reject_type("{} is not a dense tensor in memory: {}", name, first_line_of(error));
  }

  nb::object torch_;
  nb::object tensor_class_;
  nb::object forward_ad_;
  nb::object increment_version_;
  nb::object is_autocasting_;
  nb::object is_transforming_;
  ExchangeTable table_;
  TraceDetector detector_;
};

}  // namespace

const Library& torch_library(nb::handle torch) {
  static const auto& library = *new Torch(torch);
  return library;
}

}  // namespace temper::python
