// Serves the calls that the preloaded library offers, whose arguments come as machine words.

#include "compat/blas/preload/server.h"

#include <bit>

#include "compat/blas/level3.hpp"
#include "compat/blas/preload/binding.hpp"
#include "compat/blas/preload/lapack.hpp"
#include "compat/blas/preload/transposition.hpp"
#include "compat/blas/serve.hpp"

namespace temper::system_blas {
namespace {

/// Gives each argument in turn to a Reader, as the function's interface passes it.
class WordReader {
 public:
  WordReader(BlasCall& call, const TemperArguments& arguments)
      : call_(call), arguments_(arguments) {
    if (call.is_fortran()) return;
    const auto order = static_cast<Order>(next_word());
    call.require(order == Order::row_major || order == Order::column_major, ++position_);
    call.set_row_major(order == Order::row_major);
  }

  template <typename Parameter>
  Parameter next() {
    Reader reader(call_, ++position_);
    if constexpr (std::is_pointer_v<Parameter>) {
      return next_address();
    } else if constexpr (std::is_same_v<Parameter, Size> || std::is_same_v<Parameter, Lead>) {
      return reader.read<Parameter>(next_integer());
    } else if constexpr (std::is_same_v<Parameter, Number> || std::is_same_v<Parameter, Real>) {
      const bool is_real = std::is_same_v<Parameter, Real> || !is_complex(call_.type());
      if (is_real && !call_.is_fortran()) return reader.read<Parameter>(next_real());
      return reader.read<Parameter>(Input{next_address()});
    } else {
      if (!call_.is_fortran()) return reader.read<Parameter>(static_cast<int>(next_word()));
      return reader.read<Parameter>(static_cast<const char*>(next_address()));
    }
  }

 private:
  intptr_t next_word() { return arguments_.words[words_++]; }
  void* next_address() { return std::bit_cast<void*>(next_word()); }

  /// One beyond 32 bits leaves the call to the host.
  int next_integer() {
    if (!call_.entry().has_wide_integers)
      return call_.is_fortran() ? *static_cast<const int*>(next_address())
                                : static_cast<int>(next_word());
    const int64_t value =
        call_.is_fortran() ? *static_cast<const int64_t*>(next_address()) : next_word();
    call_.require(std::in_range<int>(value), position_);
    return static_cast<int>(value);
  }

  double next_real() {
    const double bits = arguments_.reals[reals_++];
    return is_double(call_.type()) ? bits : std::bit_cast<std::array<float, 2>>(bits)[0];
  }

  BlasCall& call_;
  const TemperArguments& arguments_;
  Position position_ = 0;
  size_t words_ = 0, reals_ = 0;
};

template <typename... Parameters>
void read_and_call(void (*routine)(BlasCall&, Parameters...), BlasCall& call,
                   const TemperArguments& arguments) {
  WordReader reader(call, arguments);
  // Braces keep the order.
  std::apply(routine, std::tuple<BlasCall&, Parameters...>{call, reader.next<Parameters>()...});
}

template <auto kRoutine>
void invoke(BlasCall& call, const TemperArguments& arguments) {
  read_and_call(kRoutine, call, arguments);
}

using Invoke = void (*)(BlasCall&, const TemperArguments&);

constexpr std::pair<std::string_view, Invoke> kRoutines[] = {
    {"gemm", invoke<gemm>},   {"symm", invoke<symm>},   {"hemm", invoke<hemm>},
    {"syrk", invoke<syrk>},   {"herk", invoke<herk>},   {"syr2k", invoke<syr2k>},
    {"her2k", invoke<her2k>}, {"trmm", invoke<trmm>},   {"trsm", invoke<trsm>},
    {"getrf", invoke<getrf>}, {"getrs", invoke<getrs>}, {"gesv", invoke<gesv>},
    {"potrf", invoke<potrf>}, {"potrs", invoke<potrs>}, {"posv", invoke<posv>},
    {"geqrf", invoke<geqrf>}, {"orgqr", invoke<orgqr>}, {"ungqr", invoke<orgqr>},
    {"ormqr", invoke<ormqr>}, {"unmqr", invoke<ormqr>}};

struct Binding {
  Entry& entry;
  Invoke invoke;  ///< Null for copy, which never goes to a device.
};

}  // namespace
}  // namespace temper::system_blas

using namespace temper::system_blas;

void* temper_blas_bind(const char* name, TemperAnyFunction* host, void* library) try {
  Entry* entry = entry_for(name, reinterpret_cast<void*>(host), library);
  if (entry == nullptr) return nullptr;
  const std::string_view routine = FunctionName(name).routine;
  if (routine == "copy") return new Binding{*entry, nullptr};
  const auto* row =
      std::ranges::find(kRoutines, routine, &std::pair<std::string_view, Invoke>::first);
  return row != std::end(kRoutines) ? new Binding{*entry, row->second} : nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void temper_blas_serve(void* binding, const TemperArguments* arguments) try {
  auto& [entry, invoke] = *static_cast<Binding*>(binding);
  auto* host = reinterpret_cast<TemperAnyFunction*>(entry.host.load());
  if (invoke == nullptr) {
    if (!copy_line_of_transposition(entry, *arguments)) temper_call_with(host, arguments);
    return;
  }
  BlasCall call(entry, BlasCall::Purpose::perform);
  invoke(call, *arguments);
  // The call lasts until the host is done, to time it.
  if (call.is_for_host() || call.invalid_argument() != 0) temper_call_with(host, arguments);
} catch (const std::bad_alloc&) {
  stop("the host has too little memory even to fall back on its own BLAS");
}

TemperAnyFunction* temper_blas_host_function(const char* name) try {
  return reinterpret_cast<TemperAnyFunction*>(host_function(name));
} catch (const std::bad_alloc&) {
  return nullptr;
}
