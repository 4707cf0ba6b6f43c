#include "compat/blas/preload/binding.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <map>
#include <mutex>
#include <set>

#include "compat/blas/host.hpp"
#include "compat/blas/settings.hpp"
#include "os/lifetime.hpp"

namespace temper::system_blas {
namespace {

constexpr std::string_view kTypeLetters = "sdcz";

struct Registry {
  std::mutex mutex;
  std::set<Gemms> hosts;
  std::map<std::pair<const void*, const void*>, Entry> entries;  ///< By name and function.
};

Registry& registry() {
  static auto& shared = *new Registry;
  return shared;
}

const impl::AtLoad prepare([] {
  const auto unlock = [] { registry().mutex.unlock(); };
  impl::on_fork([] { registry().mutex.lock(); }, unlock, unlock);
});

std::optional<Gemms> gemms_beside(const FunctionName& name, void* library) {
  Gemms gemms = {};
  for (size_t i = 0; i < gemms.size(); ++i) {
    const std::string symbol =
        fmt::format("{}{}gemm_{}", name.prefix, kTypeLetters[i], name.says_wide ? "64_" : "");
    gemms[i] = dlsym(library, symbol.c_str());
    if (gemms[i] == nullptr) return std::nullopt;
  }
  return gemms;
}

}  // namespace

FunctionName::FunctionName(std::string_view name) {
  const auto take_front = [&](std::string_view part) {
    if (!name.starts_with(part)) return std::string_view();
    name.remove_prefix(part.size());
    return part;
  };
  prefix = take_front("scipy_");
  is_fortran = take_front("cblas_").empty();
  says_wide = name.find("64") != std::string_view::npos;
  type = std::array{Type::f32, Type::f64, Type::c32, Type::c64}.at(kTypeLetters.find(name[0]));
  routine = name.substr(1, name.find_first_of("_6") - 1);
}

Entry* entry_for(const char* name, void* function, void* library) {
  const FunctionName parts(name);
  // A LAPACK over Temper's libblas.so.3 has that library's integers, and its host's pace.
  const bool has_plain_name = parts.prefix.empty() && !parts.says_wide;
  const bool is_over_temper = has_plain_name && dlsym(library, "temper_version") != nullptr;
  int bits = parts.says_wide ? 64 : 32;
  if (has_plain_name && !is_over_temper) bits = integer_bits_of(library);
  const std::optional<Gemms> gemms = gemms_beside(parts, library);
  dlerror();
  const bool needs_pace = is_over_temper && settings().offload == Offload::automatic;
  if (bits == 0 || !gemms || (needs_pace && !has_host_blas())) {
    debug(fmt::format("{} is passed on, since the conventions of its library are not known", name));
    return nullptr;
  }
  const std::lock_guard lock(registry().mutex);
  const Gemms* host = is_over_temper ? nullptr : &*registry().hosts.insert(*gemms).first;
  const auto [place, is_new] = registry().entries.try_emplace({name, function});
  Entry& entry = place->second;
  if (is_new) {
    std::tie(entry.name, entry.type, entry.is_fortran) =
        std::tuple(name, parts.type, parts.is_fortran);
    entry.has_wide_integers = bits == 64;
    entry.gemms = host;
    entry.host = function;
  }
  return &entry;
}

}  // namespace temper::system_blas
