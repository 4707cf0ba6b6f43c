#pragma once

#include "families/family.hpp"

namespace temper::impl {

const Family& matvec_band_family();

}  // namespace temper::impl
