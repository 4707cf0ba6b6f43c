#include "device/kernel_source.hpp"

#include <algorithm>
#include <span>

#include "core/capabilities.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace temper::impl {

std::span<const EmbeddedFile> kernel_files();

namespace {

void comment_out(std::string_view hint, std::string& source) {
  for (size_t at = source.find(hint); at != std::string::npos; at = source.find(hint, at)) {
    source.replace(at, 2, "//");
  }
}

/// Starts each counted loop from late_zero(), of kernels/common/late_zero.h.
void delay_unrolling(std::string& source) {
  for (const std::string_view loop : {"for (int ", "for (uint "}) {
    for (size_t at = source.find(loop); at != std::string::npos; at = source.find(loop, at + 1)) {
      source.insert(source.find('=', at) + 1, " late_zero() +");
    }
  }
}

/// Turns 1L into 1LL and 1ul into 1ull, which have 64 bits under NVRTC on every system.
std::string with_long_long_literals(std::string_view source) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_in_token = [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.';
  };
  std::string result;
  result.reserve(source.size());
  for (auto at = source.begin(); at != source.end();) {
    const std::string_view token(at,
                                 std::max(std::find_if_not(at, source.end(), is_in_token), at + 1));
    at += std::ssize(token);
    const size_t suffix = is_digit(token.front()) ? token.find_first_of("lL") : token.npos;
    result += token;
    if (suffix != token.npos && token.find_first_not_of("uU", suffix + 1) == token.npos) {
      result.insert(result.size() - token.size() + suffix, 1, token[suffix]);
    }
  }
  return result;
}

/// `name` is a path under kernels/, or the last part of one.
std::string_view content_of(std::string_view name, const KernelSpec& spec) {
  if (name == "generated/arguments.h") return spec.arguments;
  if (name == "generated/formulas.h") return spec.formulas;
  const auto files = kernel_files();
  const auto file = std::ranges::find_if(files, [&](const EmbeddedFile& candidate) {
    return candidate.name == name || candidate.name.substr(candidate.name.rfind('/') + 1) == name;
  });
  if (file == files.end()) fail(ErrorKind::build_failed, "there is no kernel file {}", name);
  return file->content;
}

void append_file(std::string_view name, const KernelSpec& spec, std::string& source) {
  constexpr std::string_view kInclude = "\n#include \"";
  std::string_view rest = content_of(name, spec);
  for (size_t at = rest.find(kInclude); at != std::string_view::npos; at = rest.find(kInclude)) {
    source += rest.substr(0, at + 1);
    rest.remove_prefix(at + kInclude.size());
    const size_t quote = rest.find('"');
    append_file(rest.substr(0, quote), spec, source);
    rest.remove_prefix(quote + 1);
  }
  source += rest;
}

}  // namespace

std::string kernel_source(const KernelSpec& spec, const DeviceInfo& device) {
  const Quirks quirks = quirks_of(device.strings);
  std::string source;
  const auto define = [&](std::string_view name, int64_t value) {
    source += fmt::format("#define {} {}\n", name, value);
  };
  define("PTX_ARCHITECTURE", device.ptx_architecture());
  define("ASSEMBLY_CRASHES_COMPILER", quirks.assembly_crashes_compiler);
  define("KEEPS_CASTS_IN_MEMORY", quirks.keeps_casts_in_memory);
  define("MISCOMPILES_CALLS", quirks.miscompiles_calls);
  define("REQUIRES_SUB_GROUP_SIZE", device.extensions.required_sub_group_size);
  define("SUB_GROUP_SIZE", spec.sub_group_size);
  define("GROUP_SIZE", spec.group_size);
  define("LOCAL_BYTES", spec.local_bytes);
  define("RESIDENT_GROUPS", spec.resident_groups);
  for (const Define& own : spec.defines) define(own.name, own.value);
  append_file(fmt::format("dialect_{}.h", name_of(device.backend())), spec, source);
  if (quirks.drops_stores_to_structs) append_file("late_zero.h", spec, source);
  append_file(fmt::format("{}.cl", spec.name), spec, source);
  if (quirks.drops_stores_to_structs) delay_unrolling(source);
  if (quirks.needs_simple_kernels) comment_out("#pragma unroll", source);
  if (quirks.unroll_counts_crash_compiler) comment_out("#pragma unroll ", source);
  return device.backend() == Backend::cuda ? with_long_long_literals(source) : source;
}

std::string kernel_revision() {
  std::string digests;
  for (const EmbeddedFile& file : kernel_files()) digests += digest(file.content);
  return digest(digests).substr(0, 12);
}

}  // namespace temper::impl
