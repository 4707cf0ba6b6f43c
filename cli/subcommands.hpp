#pragma once

#include "cli/support/command.hpp"

namespace temper::impl::cli {

// Each is defined in the file of its name.
void add_devices(Command temper);
void add_explain(Command temper);
void add_bench(Command temper);
void add_tune(Command temper);
void add_warm(Command temper);
void add_contribute(Command temper);
void add_run(Command temper);
void add_worker(Command temper);
void add_db(Command temper);
void add_identify(Command temper);

}  // namespace temper::impl::cli
