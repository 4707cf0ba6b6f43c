#include "compat/clblast/report.hpp"

#include "compat/common/report.hpp"

namespace temper::clblast_face {
namespace {

std::string letters_of(Type type, bool is_reduction) {
  switch (type) {
    case Type::f32: return "S";
    case Type::f64: return "D";
    case Type::c32: return is_reduction ? "Sc" : "C";
    case Type::c64: return is_reduction ? "Dz" : "Z";
    default: return "H";
  }
}

}  // namespace

void count_call(std::string_view name, Type type, const std::string& device_id) {
  if (!compat::is_reporting()) return;
  const size_t at = name.find_first_of("?#");
  // A sub-device has no id.
  compat::count_call(
      "CLBlast" + std::string(name).replace(at, 1, letters_of(type, name[at] == '#')),
      device_id.empty() ? "opencl" : device_id);
}

}  // namespace temper::clblast_face
