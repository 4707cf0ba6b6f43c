#include "call.hpp"

#include "gil.hpp"
#include "host_copy.hpp"
#include "overlap.hpp"

namespace temper::python {
namespace {

constexpr size_t kMostOfRoutines = 5, kMostOfExpressions = 512;

std::string home_of(const Array& array) {
  return array.place == Place::cuda ? fmt::format("cuda:{}", array.cuda_device) : "the host";
}

/// The library accepts these in the routines that go element by element, and only there.
bool are_the_same(const Operand& x, const Operand& y) {
  return x.array.buffer_start + x.array.start == y.array.buffer_start + y.array.start &&
         x.array.axes == y.array.axes && x.array.type == y.array.type && x.form.is_plain() &&
         y.form.is_plain();
}

/// Whether each shares no byte with another.
std::vector<bool> which_are_alone(const std::vector<Operand>& operands) {
  std::vector<bool> are_alone;
  are_alone.reserve(operands.size());
  for (const Operand& operand : operands) {
    are_alone.push_back(std::ranges::none_of(operands, [&](const Operand& other) {
      return &other != &operand && overlap(other.array, operand.array);
    }));
  }
  return are_alone;
}

}  // namespace

MathMode math_mode_of(nb::handle name) {
  for (const auto& [spelling, mode] : {std::pair{"standard", MathMode::standard},
                                       {"tf32", MathMode::tf32},
                                       {"split", MathMode::split}}) {
    if (nb::isinstance<nb::str>(name) &&
        PyUnicode_CompareWithASCIIString(name.ptr(), spelling) == 0) {
      return mode;
    }
  }
  reject_value("math_mode is {}; it must be 'standard', 'tf32' or 'split'", nb::repr(name).c_str());
}

std::string device_name_of(nb::handle device) {
  if (device.is_none()) return {};
  if (!nb::isinstance<nb::str>(device)) {
    reject_type("device is a {}; it must be a string, such as 'cuda:0'", class_name_of(device));
  }
  const char* name = nb::borrow<nb::str>(device).c_str();
  if (name == nullptr) throw nb::python_error();
  return name;
}

ArrayCall::ArrayCall(nb::handle math_mode, nb::handle device, Kind kind)
    : kind_(kind), math_mode_(math_mode_of(math_mode)) {
  if (!device.is_none()) device_ = device_name_of(device);
  // So that references to them last.
  operands_.reserve(kind == Kind::routine ? kMostOfRoutines : kMostOfExpressions);
}

const Operand& ArrayCall::add(std::string_view name, nb::handle argument, Access access) {
  auto [object, form] = FormedArray::of(argument);
  const Library* library = library_of(object);
  if (library == nullptr) {
    reject_type(
        "{} is a {}; it must be an array of NumPy, PyOpenCL, CuPy or PyTorch, or a temper.Array",
        name, class_name_of(object));
  }
  if (library_ == nullptr) library->require_eager_mode();
  Array array = library->describe(object, name, access);
  if (array.type == Type::boolean && kind_ == Kind::routine) reject_element_type(name, "bool");
  if (array.type == kBytes && !form.blocks) reject_element_type(name, "uint8");
  if (operands_.size() == kMostOfExpressions)
    throw Error(TEMPER_UNSUPPORTED, "an expression may have 256 inputs and 256 outputs");
  if (array.read_only && access != Access::read) {
    reject_value("{} is read-only, but it is an output", name);
  }
  array.conjugated = array.conjugated != form.conjugated;
  if (form.transposed && form.storage == TEMPER_DENSE && array.axes.size() >= 2) {
    std::swap(array.axes.back(), array.axes[array.axes.size() - 2]);
  }

  operands_.push_back({name, access, std::move(object), std::move(array), form});
  if (form.blocks) operands_.back().count_values();
  if (library_ == nullptr) library_ = library;
  require_same_home(operands_.back(), library);
  return operands_.back();
}

const Operand& ArrayCall::add_new(std::string_view name, const Shape& shape, Type type) {
  nb::object array;
  try {
    array = library_->allocate(operands_.front(), shape, type);
  } catch (const nb::python_error& error) {
    // Each library has classes of its own for a lack of memory.
    if (!error.matches(PyExc_Exception)) throw;
    throw Error(TEMPER_OUT_OF_MEMORY,
                fmt::format("{} cannot allocate a result of the shape {}: {}", library_->title(),
                            to_string(shape), first_line_of(error)));
  }
  add(name, array, Access::overwrite);
  operands_.back().is_new = true;
  return operands_.back();
}

void ArrayCall::require_same_home(const Operand& operand, const Library* library) const {
  const Operand& first = operands_.front();
  if (library != library_) {
    reject_type("{} is from {} but {} is from {}; a call takes the arrays of one library",
                first.name, library_->title(), operand.name, library->title());
  }
  if (operand.array.place != first.array.place ||
      operand.array.cuda_device != first.array.cuda_device) {
    reject_value("{} is on {} but {} is on {}; they must be on one device", first.name,
                 home_of(first.array), operand.name, home_of(operand.array));
  }
}

// A routine sees only a host array's copy, and at most one axis of a stack.
void ArrayCall::require_outputs_apart() const {
  const auto is_seen_whole = [](const Operand& operand) {
    return operand.array.place != Place::host && !operand.form.is_plain();
  };
  for (const Operand& output : operands_) {
    if (!output.is_output() || output.is_new || is_seen_whole(output)) continue;
    const bool is_copied = output.array.place == Place::host;
    if (overlaps_itself(output.array)) {
      reject_value("{} is an output, but its strides make its elements overlap", output.name);
    }
    for (const Operand& other : operands_) {
      if (&other == &output || is_seen_whole(other) || are_the_same(other, output)) continue;
      if ((other.is_output() || (!is_copied && kind_ == Kind::routine)) &&
          overlap(other.array, output.array)) {
        reject_value("{} overlaps {}; the output needs memory of its own", output.name, other.name);
      }
    }
  }
}

void ArrayCall::run(const Work& work) {
  require_outputs_apart();
  if (operands_.front().array.place == Place::host) {
    run_on_copies(work);
  } else {
    run_in_place(work);
  }
}

void ArrayCall::run_on_copies(const Work& work) {
  const SharedQueue queue = own_queue(device_.value_or(""));
  {
    const GilRelease unlocked;
    std::vector<HostCopy> inputs;
    std::vector<HostCopy> outputs;
    // Outputs that are one array share a copy, so that the routine knows it.
    std::vector<const Operand*> twins;
    twins.reserve(operands_.size());
    for (const Operand& operand : operands_) {
      twins.push_back(&*std::ranges::find_if(operands_, [&](const Operand& other) {
        return &other == &operand ||
               (operand.is_output() && other.is_output() && are_the_same(operand, other));
      }));
    }
    // An expression does so little with each element that on a CPU the copies would cost the most.
    const bool may_share = kind_ == Kind::expression && queue->device().type == TEMPER_CPU;
    const std::vector<bool> are_alone =
        may_share ? which_are_alone(operands_) : std::vector<bool>();
    for (size_t i = 0; i < operands_.size(); ++i) {
      Operand& operand = operands_[i];
      if (operand.array.empty()) continue;
      if (twins[i] != &operand) {
        operand.array.buffer = twins[i]->array.buffer;
        operand.array.start = twins[i]->array.start;
        operand.array.axes = twins[i]->array.axes;
        continue;
      }
      HostCopy& copy = (operand.is_output() ? outputs : inputs)
                           .emplace_back(*queue, operand.array, may_share && are_alone[i]);
      if (operand.form.blocks) operand.count_values();
      if (operand.access != Access::overwrite) copy.upload(*queue);
    }
    // No work on the host's own memory may outlast the call, even after a failure.
    const std::unique_ptr<temper_queue, decltype(&temper_queue_finish)> finishing(
        may_share ? queue->handle() : nullptr, temper_queue_finish);
    work(*queue, {.math_mode = math_mode_});
    for (const HostCopy& output : outputs) output.download(*queue);
  }
  library_->note_work(operands_, Event());
}

void ArrayCall::run_in_place(const Work& work) {
  if (device_) reject_value("device is only for arrays on the host; others stay where they are");
  const Ordering ordering = library_->ordering_for(operands_);
  Event completion;
  {
    const GilRelease unlocked;
    work(*ordering.queue, {.math_mode = math_mode_,
                           .wait_for = ordering.wait_for,
                           .completion = ordering.needs_completion ? &completion : nullptr});
  }
  library_->note_work(operands_, completion);
}

nb::object ArrayCall::present(const Operand& output, nb::handle argument) const {
  return output.is_new ? library_->present(output) : nb::borrow(argument);
}

}  // namespace temper::python
