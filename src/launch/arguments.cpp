#include "launch/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace temper::impl {
namespace {

using Use = BufferArgument::Use;

bool is_passed_by_value(const BufferArgument& buffer) {
  return buffer.operand.source == Source::host;
}

bool takes_offsets(const Launch& launch) {
  return std::ranges::any_of(launch.buffers, &BufferArgument::by_offsets);
}

/// The launch's own, and the layout of each buffer.
NamedSizes all_sizes(const Launch& launch) {
  NamedSizes sizes = launch.sizes;
  for (const BufferArgument& buffer : launch.buffers) {
    if (is_passed_by_value(buffer)) continue;
    const Operand& operand = buffer.operand;
    sizes.add(buffer.name, buffer.is_band ? "Band" : "Strides",
              buffer.is_band ? band_of(operand)
                             : NamedSizes{{"row_stride", operand.row_stride},
                                          {"col_stride", operand.col_stride},
                                          {"batch_stride", operand.batch_stride},
                                          {"conjugated", operand.conjugated}});
  }
  return sizes;
}

std::string typedef_of(std::string_view members, std::string_view name) {
  return fmt::format("typedef struct {{\n{}}} {};\n\n", members, name);
}

/// Appends the types of the structs to `types`, and returns the outermost members.
std::string declare(const NamedSizes& sizes, std::string& types) {
  std::vector<std::pair<NamedSizes::Member, std::string>> open(1);
  std::set<std::string_view> declared;
  for (const NamedSizes::Member& member : sizes.members()) {
    if (!member.type.empty()) {
      open.emplace_back(member, "");
    } else if (!member.name.empty()) {
      open.back().second += fmt::format("  long {};\n", member.name);
    } else {
      const auto [closed, members] = open.back();
      open.pop_back();
      if (declared.insert(closed.type).second) types += typedef_of(members, closed.type);
      open.back().second += fmt::format("  {} {};\n", closed.type, closed.name);
    }
  }
  return open.front().second;
}

std::string pointer_type_of(const BufferArgument& buffer, DType value_type) {
  // Beside c64, an element of c32 is stepped over as eight bytes.
  const DType type = buffer.operand.type == DType::c32 && value_type == DType::c64
                         ? DType::i64
                         : buffer.operand.type;
  constexpr std::array<std::string_view, kDTypes.size()> kNames = {
      "ushort", "ushort", "float", "double", "Value", "Value", "signed char", "int",
      "long",   "uchar",  "uchar", "uchar",  "uchar", "uchar", "uchar"};
  return fmt::format("GLOBAL {}{}*", buffer.use == Use::output ? "" : "const ",
                     kNames[static_cast<size_t>(type)]);
}

/// What `operands.NAME` is for one matrix of the batch.
std::string value_for_matrix(const BufferArgument& buffer, std::string_view pointer_type) {
  if (is_passed_by_value(buffer)) return fmt::format("sizes.{}.value", buffer.name);
  // The table counts bytes, so that a caller's pointers can serve as distances from null.
  if (buffer.by_offsets) {
    return fmt::format(
        "({1})((GLOBAL char*){0}_memory + table[sizes.{0}_table + matrix]) + sizes.{0}_offset",
        buffer.name, pointer_type);
  }
  std::string pointer =
      fmt::format("{0}_memory + (sizes.{0}_offset + matrix * sizes.{0}.batch_stride)", buffer.name);
  if (buffer.use != Use::scalar) return pointer;
  return fmt::format("conjugate_if(sizes.{}.conjugated, load_value({}, {}, 0))", buffer.name,
                     static_cast<int>(buffer.operand.type), pointer);
}

}  // namespace

std::string declare_arguments(const Launch& launch) {
  std::string text;
  std::string sizes = declare(all_sizes(launch), text);
  std::string operands, assignments, parameters, names;
  for (const BufferArgument& buffer : launch.buffers) {
    const std::string pointer = pointer_type_of(buffer, launch.value_type());
    operands +=
        fmt::format("  {} {};\n", buffer.use == Use::scalar ? "Value" : pointer, buffer.name);
    assignments +=
        fmt::format("  operands.{} = {};\n", buffer.name, value_for_matrix(buffer, pointer));
    if (is_passed_by_value(buffer)) {
      sizes += fmt::format("  ScalarArgument {};\n", buffer.name);
      continue;
    }
    sizes += fmt::format("  long {}_offset;\n", buffer.name);
    if (buffer.by_offsets) sizes += fmt::format("  long {}_table;\n", buffer.name);
    parameters += fmt::format(", {} {}_memory", pointer, buffer.name);
    names += fmt::format(", {}_memory", buffer.name);
  }
  if (takes_offsets(launch)) {
    parameters += ", GLOBAL const long* table";
    names += ", table";
  }
  text += typedef_of(sizes, "Sizes");
  text += fmt::format("#define KERNEL_PARAMETERS const Sizes sizes{}{}{}\n", parameters,
                      launch.takes_flags ? ", GLOBAL uint* flags" : "",
                      launch.takes_scratch ? ", GLOBAL Value* scratch" : "");
  if (launch.buffers.empty()) return text;
  return text + typedef_of(operands, "Operands") +
         fmt::format(
             "#define OPERANDS_AT(matrix) operands_at(matrix, sizes{})\n"
             "FUNCTION Operands operands_at(long matrix, const Sizes sizes{}) {{\n"
             "  Operands operands;\n{}  return operands;\n}}\n",
             names, parameters, assignments);
}

std::vector<int64_t> fixed_words(const Launch& launch) {
  std::vector<int64_t> words;
  all_sizes(launch).append_values(words);
  return words;
}

void pack_arguments(const Launch& launch, std::span<const int64_t> fixed, const Arguments& given,
                    const QueueMemory& own, KernelArguments& packed) {
  packed.words.assign(fixed);
  packed.buffers.clear();
  packed.offsets.clear();
  packed.tensor_maps = launch.tensor_maps;
  for (const BufferArgument& buffer : launch.buffers) {
    const Argument& argument = given[buffer.slot];
    if (is_passed_by_value(buffer)) {
      std::array<int64_t, 2> value = {};
      store_element(buffer.operand.type, argument.value, reinterpret_cast<std::byte*>(&value));
      for (const int64_t word : value) packed.words.push_back(word);
      continue;
    }
    int64_t table_start = own.table_starts[buffer.slot];
    const bool is_in_table = buffer.operand.source == Source::host_per_matrix;
    void* memory = is_in_table ? own.table : argument.memory.handle;
    if (argument.by_pointers) {
      table_start = reinterpret_cast<intptr_t>(std::exchange(memory, nullptr)) -
                    reinterpret_cast<intptr_t>(own.table);
    }
    packed.buffers.push_back(memory);
    packed.words.push_back(packed.offsets.push_back(
        is_in_table ? table_start / size_of(buffer.operand.type) : argument.offset + buffer.shift));
    if (buffer.by_offsets) packed.words.push_back(table_start / size_of(DType::i64));
  }
  if (takes_offsets(launch)) packed.buffers.push_back(own.table);
  if (launch.takes_flags) packed.buffers.push_back(own.flags);
  if (launch.takes_scratch) packed.buffers.push_back(own.scratch);
}

}  // namespace temper::impl
