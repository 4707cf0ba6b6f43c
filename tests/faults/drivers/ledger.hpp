#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// What the drivers know of their client's conduct.
namespace temper::testing::ledger {

/// What is amiss once all should be released: live objects, and misuse since the last audit.
std::vector<std::string> audit();

size_t live_objects();

/// The grid of each launch since this was last called, for up to a few thousand.
std::vector<std::string> take_launches();

/// Of the latest launch through CUDA that this thread made.
const void* latest_stream();

// For the drivers.

void note_stream(const void* stream);
void acquire(const void* object, std::string_view function);
/// True for the last reference.
bool release(const void* object, std::string_view function);
/// Notes a misuse unless it is live.
bool use(const void* object, std::string_view function);
void note_misuse(std::string_view function, std::string_view what);
void note_launch(size_t groups, size_t group_size);

}  // namespace temper::testing::ledger
