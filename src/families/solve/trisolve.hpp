#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& trisolve_family();

}  // namespace temper::impl
