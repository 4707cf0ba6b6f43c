#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& givens_family();

}  // namespace temper::impl
