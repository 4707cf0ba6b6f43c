#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/stream.hpp"
#include "families/plan.hpp"
#include "problems/call.hpp"

// A kernel's arguments: their declaration in its source, and their values for a call.
namespace temper::impl {

/// The structs Sizes and Operands, KERNEL_PARAMETERS, and OPERANDS_AT(matrix).
std::string declare_arguments(const Launch& launch);

/// The first words of the kernel's Sizes, which are the same for every call.
std::vector<int64_t> fixed_words(const Launch& launch);

/// What a queue adds to a call's arguments.
struct QueueMemory {
  void* scratch = nullptr;
  void* flags = nullptr;
  void* table = nullptr;
  /// In bytes: where in the table each operand has its offsets, or its values.
  std::array<int64_t, kMostOperands> table_starts = {};
};

void pack_arguments(const Launch& launch, std::span<const int64_t> fixed, const Arguments& given,
                    const QueueMemory& own, KernelArguments& packed);

}  // namespace temper::impl
