#include "fused.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <temper/expression.h>

#include <deque>

#include "call.hpp"
#include "gil.hpp"
#include "number.hpp"

namespace temper::python {
namespace {

/// Without its memory.
temper_array shaped(Type type, const Shape& shape, std::string_view name) {
  if (shape.size() > TEMPER_MAX_RANK)
    reject_value("{} has {} axes; it may have up to {}", name, shape.size(), TEMPER_MAX_RANK);
  auto array = detail::blank<temper_array>();
  array.type = static_cast<temper_type>(type);
  array.rank = static_cast<int32_t>(shape.size());
  std::ranges::copy(shape, array.sizes);
  return array;
}

Shape shape_of(const temper_array& array) { return {array.sizes, array.sizes + array.rank}; }

void locate(const Operand& operand, temper_array& array) {
  const View first = operand.matrix({1, 0}, {1, 0});
  array.memory = first.memory;
  array.memory_bytes = first.memory_bytes;
  array.memory_kind = first.memory_kind;
  array.offset = first.offset;
  array.conjugated = first.conjugated;
  for (int axis = 0; axis < array.rank; ++axis)
    array.strides[axis] = operand.step_of(operand.axes()[axis]);
}

/// A function's nodes, as tracing finds them.
class Trace {
 public:
  int32_t add_input(const std::string& name, const std::string& type, const Shape& shape) {
    inputs_.push_back(shaped(type_named(type, name), shape, name));
    name_pointers_.push_back(names_.emplace_back(name).c_str());
    return add(TEMPER_OP_INPUT, {static_cast<int32_t>(inputs_.size()) - 1}, "", {}, false, 0);
  }

  int32_t add(int operation, const std::vector<int32_t>& arguments, const std::string& type,
              const Shape& integers, bool keeps_axes, std::complex<double> value) {
    if (integers.size() > TEMPER_MAX_RANK)
      reject_value("an array may have up to {} axes, not {}", TEMPER_MAX_RANK, integers.size());
    temper_node node = {.operation = static_cast<temper_operation>(operation),
                        .keeps_axes = keeps_axes ? int16_t{1} : int16_t{0},
                        .integer_count = static_cast<int16_t>(integers.size()),
                        .real = value.real(),
                        .imag = value.imag()};
    if (!type.empty()) node.type = static_cast<temper_type>(type_named(type, "a value"));
    std::copy_n(arguments.begin(), std::min(arguments.size(), std::size(node.arguments)),
                node.arguments);
    std::ranges::copy(integers, node.integers);
    if (operation == TEMPER_OP_SCALAR) node.arguments[0] = static_cast<int32_t>(scalar_count_++);
    nodes_.push_back(node);
    // So that a loop without end does not go on: the library refuses too many.
    if (nodes_.size() % 4096 == 1 && nodes_.size() > 1) describe(0);
    return static_cast<int32_t>(nodes_.size()) - 1;
  }

  /// A node's type and shape, for the inputs that were traced.
  nb::object describe(int32_t node) const {
    std::vector outputs = {detail::blank<temper_array>()};
    const std::vector<std::complex<double>> scalars(scalar_count_);
    temper_expression given = expression(inputs_, scalars, outputs);
    given.results = &node;
    detail::check(temper_expression_describe(&given));
    return nb::make_tuple(facts_of(static_cast<Type>(outputs[0].type)).name,
                          to_tuple(shape_of(outputs[0])));
  }

  /// Shapes seldom change from call to call.
  const std::vector<temper_array>& outputs_for(const std::vector<temper_array>& inputs,
                                               std::span<const std::complex<double>> scalars) {
    const auto has_shape = [](const temper_array& x, const temper_array& y) {
      return std::ranges::equal(x.sizes, y.sizes);
    };
    if (outputs_.empty() || !std::ranges::equal(inputs, inputs_, has_shape)) {
      std::vector outputs(results.size(), detail::blank<temper_array>());
      const temper_expression given = expression(inputs, scalars, outputs);
      detail::check(temper_expression_describe(&given));
      inputs_ = inputs;
      outputs_ = std::move(outputs);
    }
    return outputs_;
  }

  temper_expression expression(const std::vector<temper_array>& inputs,
                               std::span<const std::complex<double>> scalars,
                               std::vector<temper_array>& outputs) const {
    return {sizeof(temper_expression),
            nodes_.data(),
            nodes_.size(),
            inputs.data(),
            inputs.size(),
            name_pointers_.data(),
            reinterpret_cast<const double*>(scalars.data()),
            scalars.size(),
            results.data(),
            outputs.data(),
            outputs.size()};
  }

  std::vector<int32_t> results;
  bool gives_tuple = false;

 private:
  std::vector<temper_node> nodes_;
  std::vector<temper_array> inputs_, outputs_;
  std::deque<std::string> names_;
  std::vector<const char*> name_pointers_;
  size_t scalar_count_ = 0;
};

/// One call's arguments: arrays, numbers, and settings, which are anything else.
struct Arguments {
  std::vector<const Operand*> arrays;  ///< For each argument; null for the others.
  std::vector<temper_array> inputs;
  std::vector<std::complex<double>> scalars;
};

bool is_number(nb::handle object) {
  static const nb::handle number_class =
      nb::object(nb::module_::import_("numpy").attr("number")).release();
  PyObject* given = object.ptr();
  if (PyBool_Check(given)) return false;
  return PyFloat_Check(given) || PyLong_Check(given) || PyComplex_Check(given) ||
         PyType_IsSubtype(Py_TYPE(given), reinterpret_cast<PyTypeObject*>(number_class.ptr())) != 0;
}

/// As NumPy does of `out`. The library itself refuses to drop an imaginary part.
void require_same_kind(Type result, Type out) {
  const auto rank = [](Type type) {
    if (type == Type::boolean) return 0;
    return type == Type::i8 || type == Type::i32 || type == Type::i64 ? 1 : 2;
  };
  if (rank(result) <= rank(out)) return;
  reject_type("the result is {}, and would be cut down to {}; cast it first", facts_of(result).name,
              facts_of(out).name);
}

/// A function's traces, by what they depend on.
class Traces {
 public:
  Traces(std::string title, const std::vector<std::string>& names, bool is_assignment)
      : title_(std::move(title)),
        names_(names.begin(), names.end()),
        is_assignment_(is_assignment) {}

  /// `trace` takes the arguments, each array as its name, type and shape. It gives a Trace, and the
  /// places of the arguments whose shapes or values that depends on.
  nb::object call(nb::handle trace, const nb::tuple& given, nb::handle out, nb::handle math_mode,
                  nb::handle device, bool explains) try {
    ArrayCall call(math_mode, device, ArrayCall::Kind::expression);
    Arguments arguments = sorted(given, call);
    const nb::object kept = trace_for(trace, given, arguments);
    auto& traced = nb::cast<Trace&>(kept);

    std::vector<temper_array> outputs = traced.outputs_for(arguments.inputs, arguments.scalars);
    const bool gives_several = traced.gives_tuple || nb::isinstance<nb::tuple>(out);
    if (!out.is_none() && gives_several &&
        (!nb::isinstance<nb::tuple>(out) || nb::len(out) != outputs.size())) {
      reject_value("out must be a tuple with an array or None for each of the {} results",
                   outputs.size());
    }
    const auto place_for = [&](size_t i) {
      return gives_several && !out.is_none() ? nb::object(out[i]) : nb::borrow(out);
    };
    std::vector<const Operand*> results;
    for (temper_array& output : outputs) {
      const nb::object place = place_for(results.size());
      results.push_back(place.is_none()
                            ? &call.add_new("out", shape_of(output), static_cast<Type>(output.type))
                            : &add_plain(call, "out", place, Access::overwrite));
      if (place.is_none()) continue;
      if (!is_assignment_)
        require_same_kind(static_cast<Type>(output.type), results.back()->type());
      output = shaped(results.back()->type(), results.back()->shape(), "out");
    }

    std::string explanation;
    const auto work = [&](Queue& queue, const Options& options) {
      auto input = arguments.inputs.begin();
      for (const Operand* array : arguments.arrays) {
        if (array != nullptr) locate(*array, *input++);
      }
      for (size_t i = 0; i < outputs.size(); ++i) locate(*results[i], outputs[i]);
      temper_expression expression =
          traced.expression(arguments.inputs, arguments.scalars, outputs);
      if (explains) {
        explanation =
            detail::get<const char*>(temper_expression_explain, queue.handle(), &expression);
        expression.output_count = 0;  // The caller may still want an event.
      }
      detail::call(temper_evaluate, options, queue.handle(), &expression);
    };
    call.run(std::ref(work));
    if (explains) return nb::cast(explanation);
    if (!traced.gives_tuple) return call.present(*results[0], place_for(0));
    nb::list all;
    for (size_t i = 0; i < results.size(); ++i) all.append(call.present(*results[i], place_for(i)));
    return nb::tuple(all);
  } catch (const Misuse& misuse) {
    throw Misuse(misuse.kind, fmt::format("{}: {}", title_, misuse.what()));
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}: {}", title_, error.what()));
  }

 private:
  /// Bounds the memory of a function whose settings never repeat.
  static constexpr size_t kMostTraces = 1024;

  static const Operand& add_plain(ArrayCall& call, std::string_view name, nb::handle argument,
                                  Access access) {
    const Operand& operand = call.add(name, argument, access);
    if (!operand.form.is_plain())
      reject_value("{} has a structure; an expression takes plain arrays", operand.name);
    return operand;
  }

  Arguments sorted(const nb::tuple& given, ArrayCall& call) {
    while (names_.size() < given.size()) names_.push_back(fmt::format("argument{}", names_.size()));
    Arguments arguments;
    arguments.arrays.resize(given.size());
    arguments.inputs.reserve(given.size());
    for (size_t i = 0; i < given.size(); ++i) {
      const nb::handle argument = given[i];
      if (is_number(argument)) {
        arguments.scalars.push_back(complex_of(argument));
        if (PyErr_Occurred() != nullptr) throw nb::python_error();
      } else if (library_of(argument) != nullptr || nb::isinstance<FormedArray>(argument)) {
        const Operand& operand = add_plain(call, names_[i], argument, Access::read);
        arguments.arrays[i] = &operand;
        arguments.inputs.push_back(shaped(operand.type(), operand.shape(), names_[i]));
      } else if (PyObject_Hash(argument.ptr()) == -1) {
        PyErr_Clear();
        reject_type("{} is a {}; it must be an array, a number or a hashable setting", names_[i],
                    class_name_of(argument));
      }
    }
    if (arguments.inputs.empty()) reject_type("none of the arguments is an array");
    return arguments;
  }

  nb::object key_of(const nb::tuple& given, const Arguments& arguments) const {
    nb::list key;
    for (size_t i = 0; i < given.size(); ++i) {
      const Operand* array = arguments.arrays[i];
      const bool is_fixed = i < fixed_.size() && fixed_[i];
      if (array != nullptr) {
        key.append(static_cast<size_t>(array->type()) * 16 + array->array.axes.size());
        if (is_fixed) key.append(to_tuple(array->shape()));
      } else {
        key.append(given[i].type());
        if (is_fixed || !is_number(given[i])) key.append(given[i]);
      }
    }
    return nb::tuple(key);
  }

  nb::object trace_for(nb::handle trace, const nb::tuple& given, const Arguments& arguments) {
    if (PyObject* found = PyDict_GetItem(traces_.ptr(), key_of(given, arguments).ptr()))
      return nb::borrow(found);
    nb::list described;
    for (size_t i = 0; i < given.size(); ++i) {
      const Operand* array = arguments.arrays[i];
      described.append(array == nullptr
                           ? nb::none()
                           : nb::object(nb::make_tuple(names_[i], facts_of(array->type()).name,
                                                       to_tuple(array->shape()))));
    }
    const nb::object outcome = trace(given, described);
    for (const auto place : nb::cast<std::vector<size_t>>(outcome[1])) {
      fixed_.resize(std::max(fixed_.size(), place + 1));
      if (!fixed_[place]) traces_.clear();
      fixed_[place] = true;
    }
    if (traces_.size() >= kMostTraces) traces_.clear();
    traces_[key_of(given, arguments)] = outcome[0];
    return outcome[0];
  }

  std::string title_;
  std::deque<std::string> names_;
  bool is_assignment_;  ///< Then `out` may have any type, as in NumPy.
  std::vector<bool>
      fixed_;  ///< By argument: whether a trace has depended on its shape or its value.
  nb::dict traces_;
};

}  // namespace

void bind_fused(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Trace>(module, "Trace")
      .def(nb::init<>())
      .def("add_input", &Trace::add_input)
      .def("add", &Trace::add)
      .def("describe", &Trace::describe)
      .def_rw("results", &Trace::results)
      .def_rw("gives_tuple", &Trace::gives_tuple);
  nb::class_<Traces>(module, "Traces")
      .def(nb::init<std::string, const std::vector<std::string>&, bool>())
      .def("call", &Traces::call, nb::arg(), nb::arg(), any, any, any, nb::arg(), kInCallScope);
}

}  // namespace temper::python
