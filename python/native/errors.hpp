#pragma once

#include <fmt/core.h>
#include <nanobind/nanobind.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace temper::python {

namespace nb = nanobind;

/// A fault in a call's arguments. It may be thrown without the GIL.
struct Misuse : std::runtime_error {
  Misuse(PyObject* python_class, const std::string& message)
      : std::runtime_error(message), kind(python_class) {}
  PyObject* kind;
};

template <typename... Args>
[[noreturn]] void reject_value(fmt::format_string<Args...> format, Args&&... args) {
  throw Misuse(PyExc_ValueError, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void reject_type(fmt::format_string<Args...> format, Args&&... args) {
  throw Misuse(PyExc_TypeError, fmt::format(format, std::forward<Args>(args)...));
}

/// Starts the message of any misuse with the routine's name, as the library does.
template <typename Body>
auto as_routine(std::string_view name, const Body& body) {
  try {
    return body();
  } catch (const Misuse& misuse) {
    throw Misuse(misuse.kind, fmt::format("{}: {}", name, misuse.what()));
  }
}

inline std::string class_name_of(nb::handle object) { return nb::inst_name(object).c_str(); }

inline std::string first_line_of(const nb::python_error& error) {
  const std::string message = nb::str(error.value()).c_str();
  return message.substr(0, message.find('\n'));
}

/// A member of one of the package's dataclasses, which hold whatever they were given.
template <typename Value>
Value member_of(nb::handle object, const char* name, std::string_view expected) {
  const nb::object member = nb::getattr(object, name, nb::none());
  Value value = {};
  if (!nb::try_cast(member, value)) {
    reject_type("{} is {}; it must be {}", name, nb::repr(member).c_str(), expected);
  }
  return value;
}

}  // namespace temper::python
