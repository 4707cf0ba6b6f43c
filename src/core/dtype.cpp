#include "core/dtype.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

constexpr std::array<std::string_view, 3> kModeNames = {"default", "tf32", "split"};

template <typename Enum>
Enum parse_name(std::string_view what, std::string_view name, size_t count) {
  const std::string wanted = lowercase(trimmed(name));
  std::string known;
  for (size_t i = 0; i < count; ++i) {
    const auto value = static_cast<Enum>(i);
    if (name_of(value) == wanted) return value;
    known += fmt::format("{}{}", i == 0 ? "" : ", ", name_of(value));
  }
  reject("'{}' is not a {}; use one of {}", printable(name), what, known);
}

}  // namespace

DType parse_dtype(std::string_view name) { return parse_name<DType>("type", name, kDTypes.size()); }

std::string_view name_of(MathMode mode) { return kModeNames[static_cast<size_t>(mode)]; }

MathMode parse_math_mode(std::string_view name) {
  return parse_name<MathMode>("math mode", name, kModeNames.size());
}

}  // namespace temper::impl
