#pragma once

#include "database/fixture.hpp"

// Windows cannot fork, so these start the test program anew, and a job can capture nothing.
namespace temper::impl {

/// Runs `job`, with its assertions, in `count` processes at once, and gives each its number.
void in_processes(int count, const Scratch& scratch, void (*job)(const Scratch&, int));
void in_child(const Scratch& scratch, void (*job)(const Scratch&));

/// Ends a job's process as a kill would, without any destructor.
[[noreturn]] void end_abruptly();

}  // namespace temper::impl
