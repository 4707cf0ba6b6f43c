#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& transpose_family();

}  // namespace temper::impl
