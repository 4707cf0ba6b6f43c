#pragma once

#include "families/matmul/cpu/schedule.hpp"

namespace temper::impl::blocked {

double estimated_seconds(const Product& product, const Schedule& schedule, const CpuModel& cpu);

}  // namespace temper::impl::blocked
