#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& matvec_family();

}  // namespace temper::impl
