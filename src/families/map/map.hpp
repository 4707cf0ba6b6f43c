#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& map_family();

}  // namespace temper::impl
