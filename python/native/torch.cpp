#include "dlpack.hpp"
#include "library.hpp"

namespace temper::python {
namespace {

class Torch final : public Library {
 public:
  explicit Torch(nb::handle torch)
      : torch_(nb::borrow(torch)),
        table_(torch.attr("Tensor")),
        increment_version_(torch.attr("autograd").attr("graph").attr("increment_version")) {}

  std::string_view title() const override { return "PyTorch"; }

  // DLPack knows nothing of gradients, nor of a conjugation or negation that is still to be done.
  Array describe(nb::handle tensor, std::string_view name, Access access) const override {
    if (nb::cast<bool>(tensor.attr("requires_grad")) &&
        nb::cast<bool>(torch_.attr("is_grad_enabled")())) {
      reject_value("{} requires a gradient, and Temper records none; use detach() or no_grad()",
                   name);
    }
    if (nb::cast<bool>(tensor.attr("is_neg")())) {
      if (access != Access::read) reject_value("{} is a negated view; only inputs can be", name);
      const nb::object resolved = tensor.attr("resolve_neg")();
      Array array = describe(resolved, name, access);
      array.owner = resolved;
      return array;
    }
    Array array = exported(tensor, name);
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
  Array exported(nb::handle tensor, std::string_view name) const try {
    if (table_) return table_.describe(tensor, name);
    return array_from_capsule(torch_.attr("to_dlpack")(tensor), name);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_RuntimeError) && !error.matches(PyExc_BufferError)) throw;
    const std::string cause = nb::str(error.value()).c_str();
    reject_type("{} is not a dense tensor in memory: {}", name, cause.substr(0, cause.find('\n')));
  }

  nb::object torch_;
  ExchangeTable table_;
  nb::object increment_version_;
};

}  // namespace

const Library& torch_library(nb::handle torch) {
  static const auto& library = *new Torch(torch);
  return library;
}

}  // namespace temper::python
