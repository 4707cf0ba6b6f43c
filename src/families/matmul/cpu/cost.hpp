#pragma once

#include "families/matmul/cpu/schedule.hpp"

namespace temper::impl::blocked {

double estimated_seconds(const Problem& problem, const Schedule& schedule, const CpuModel& cpu);

}  // namespace temper::impl::blocked
