#include "faults/sweep.hpp"

#include <temper/temper.hpp>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "faults/drivers/ledger.hpp"

namespace temper::testing {
namespace {

using Launches = std::vector<std::string>;

Launches launches_of(const Action& action) {
  ledger::take_launches();
  action();
  return ledger::take_launches();
}

temper_status status_for(Fault fault) {
  if (fault == Fault::build_error) return TEMPER_BUILD_FAILED;
  return fault == Fault::out_of_memory ? TEMPER_OUT_OF_MEMORY : TEMPER_DRIVER_ERROR;
}

/// Any self-checks come first.
bool ends_with(const Launches& all, const Launches& last) {
  return all.size() >= last.size() && std::equal(last.rbegin(), last.rend(), all.rbegin());
}

void strike(const Action& action, Fault fault, const DriverCall& call, const Launches& usual,
            Tally& tally) {
  const Injection injection(fault, call);
  try {
    if (!ends_with(launches_of(action), usual)) ++tally.fallbacks;
  } catch (const Error& error) {
    ++tally.errors;
    EXPECT_EQ(error.status(), status_for(fault)) << error.what();
    EXPECT_THAT(error.what(), ::testing::HasSubstr(injection.cause()));
  }
}

}  // namespace

Tally run(const Sweep& sweep) {
  Launches usual;
  {
    const Action action = sweep.prepare();
    action();
    usual = launches_of(action);
  }
  std::vector<DriverCall> calls = calls_made_by(sweep.prepare());
  std::erase_if(calls, [&](const DriverCall& call) {
    return !sweep.function.empty() && call.function != sweep.function;
  });

  Tally tally;
  for (const DriverCall& call : calls) {
    SCOPED_TRACE(to_string(call));
    {
      const Action action = sweep.prepare();
      strike(action, sweep.fault, call, usual, tally);
      EXPECT_PRED2(ends_with, launches_of(action), usual);
    }
    EXPECT_THAT(ledger::audit(), ::testing::IsEmpty());
    if (::testing::Test::HasFailure()) break;
  }
  std::cout << calls.size() << " faults: " << tally.errors << " errors, " << tally.fallbacks
            << " fallbacks\n";
  return tally;
}

void empty_disk_cache() {
  std::filesystem::remove_all(std::filesystem::path(std::getenv("TEMPER_CACHE_DIR")) / "kernels");
}

std::string to_string(const DriverCall& call) {
  return call.function + ", after " + std::to_string(call.earlier_calls) + " of them";
}

void PrintTo(Fault fault, std::ostream* out) {
  constexpr std::array kNames = {"None",       "OutOfMemory", "DriverError",
                                 "LostDevice", "BuildError",  "DroppedWork"};
  *out << kNames.at(static_cast<size_t>(fault));
}

}  // namespace temper::testing
