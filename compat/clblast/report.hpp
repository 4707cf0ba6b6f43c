#pragma once

#include <string>
#include <string_view>

#include "compat/clblast/types.hpp"

namespace temper::clblast_face {

/// `name` is a literal: the C function's name after "CLBlast", with ? for the type's letter, as in
/// "i?amax". In its place, # stands for the letters of a reduction, which are Sc and Dz if complex.
void count_call(std::string_view name, Type type, const std::string& device_id);

}  // namespace temper::clblast_face
