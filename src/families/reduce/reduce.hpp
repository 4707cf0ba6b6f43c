#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& reduce_family();

}  // namespace temper::impl
