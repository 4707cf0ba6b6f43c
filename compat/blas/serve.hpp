// The way from an exported function of either interface to its routine, and on to the host BLAS.
#pragma once

#include <cstring>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "compat/blas/call.hpp"
#include "compat/blas/host.hpp"
#include "compat/blas/settings.hpp"

namespace temper::system_blas {

/// The first argument of CBLAS's matrix routines.
enum class Order : int { row_major = 101, column_major = 102 };

/// Unlike toupper, it does not depend on the locale.
constexpr char capital_of(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// Calls xerbla_ or cblas_xerbla, which the program may have replaced.
void report_invalid_argument(const Entry& entry, Position position);

/// Turns an argument into a routine's parameter. Fortran passes letters and addresses, where CBLAS
/// passes codes and mostly values.
class Reader {
 public:
  Reader(BlasCall& call, Position position) : call_(call), position_(position) {}

  template <typename Parameter, typename Argument>
  Parameter read(const Argument& argument) {
    if constexpr (std::is_pointer_v<Parameter> && std::is_pointer_v<Argument>) {
      return argument;
    } else if constexpr (std::is_pointer_v<Parameter>) {
      return &argument;
    } else {
      return convert(plain(argument), std::type_identity<Parameter>());
    }
  }

 private:
  template <typename T>
  using As = std::type_identity<T>;

  static int plain(int value) { return value; }
  static int plain(const int* value) { return *value; }
  static char plain(const char* letter) { return *letter; }
  static Input plain(Input data) { return data; }
  static double plain(double value) { return value; }

  /// Which of the options was named. Their codes are consecutive.
  int choice(int code, std::string_view letters, int first_code) {
    const bool is_valid = code >= first_code && code - first_code < std::ssize(letters);
    call_.require(is_valid, position_);
    return is_valid ? code - first_code : 0;
  }
  int choice(char letter, std::string_view letters, int /*first_code*/) {
    int index = 0;
    while (index < std::ssize(letters) && letters[index] != capital_of(letter)) ++index;
    return choice(index, letters, 0);
  }

  /// The fourth, which conjugates without transposing, is an extension that OpenBLAS declares.
  Transpose convert(auto option, As<Transpose>) {
    const int index = choice(option, "NTCR", 111);
    return {{.transposes = index == 1 || index == 2, .conjugates = index >= 2}, position_};
  }
  Triangle convert(auto option, As<Triangle>) {
    return choice(option, "UL", 121) == 0 ? TEMPER_UPPER : TEMPER_LOWER;
  }
  Diagonal convert(auto option, As<Diagonal>) { return Diagonal{choice(option, "NU", 131)}; }
  Side convert(auto option, As<Side>) { return Side{choice(option, "LR", 141)}; }

  Size convert(int value, As<Size>) {
    call_.require(value >= 0, position_);
    return {value, position_};
  }
  Step convert(int value, As<Step>) {
    call_.require(value != 0, position_);
    return {value};
  }
  Lead convert(int value, As<Lead>) const { return {value, position_}; }
  static int64_t convert(int value, As<int64_t>) { return value; }

  static Real convert(double value, As<Real>) { return {value}; }
  static Number convert(double value, As<Number>) { return value; }
  Real convert(Input scalar, As<Real>) const { return {part_of(scalar, 0)}; }
  Number convert(Input scalar, As<Number>) const {
    return {part_of(scalar, 0), is_complex(call_.type()) ? part_of(scalar, 1) : 0};
  }
  double part_of(Input scalar, int index) const {
    if (is_double(call_.type())) return static_cast<const double*>(scalar)[index];
    return static_cast<const float*>(scalar)[index];
  }

  BlasCall& call_;
  Position position_;
};

template <auto kRoutine, typename = decltype(kRoutine)>
struct Invoker;

/// Calls a routine with what Readers make of the arguments.
template <auto kRoutine, typename... Parameters>
struct Invoker<kRoutine, void (*)(BlasCall&, Parameters...)> {
  /// Level 1 checks nothing, and is never worth a device.
  static constexpr bool kIsLevelOne = !(std::is_same_v<Parameters, Size> || ...);

  static void invoke(BlasCall& call, const auto&... arguments) {
    read(call, 1, std::index_sequence_for<Parameters...>(), arguments...);
  }

  static void invoke(BlasCall& call, const Order& order, const auto&... arguments) {
    call.require(order == Order::row_major || order == Order::column_major, 1);
    call.set_row_major(order == Order::row_major);
    read(call, 2, std::index_sequence_for<Parameters...>(), arguments...);
  }

  template <size_t... kIndex>
  static void read(BlasCall& call, Position first, std::index_sequence<kIndex...> /*indices*/,
                   const auto&... arguments) {
    kRoutine(call, Reader(call, first + Position{kIndex}).read<Parameters>(arguments)...);
  }
};

/// Passes the arguments on as they came, to the function of the same name.
template <typename Result, typename... Arguments>
Result call_host(const Entry& entry, Arguments... arguments) {
  void* function = entry.host.load(std::memory_order_relaxed);
  if constexpr ((std::is_same_v<Arguments, const char*> || ...)) {
    // Fortran also takes the length of each of its letters, of which there are at most four.
    using Function = Result(Arguments..., size_t, size_t, size_t, size_t);
    return reinterpret_cast<Function*>(function)(arguments..., 1, 1, 1, 1);
  } else {
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }
}

/// With the routine inlined and stopped before it runs, the compiler keeps only its checks. That is
/// what makes a small call cheap, and why the routines are in headers.
template <auto kRoutine>
[[gnu::flatten]] bool is_valid_and_small(Entry& entry, const auto&... arguments) {
  BlasCall rehearsal(entry, BlasCall::Purpose::rehearse);
  Invoker<kRoutine>::invoke(rehearsal, arguments...);
  return rehearsal.invalid_argument() == 0 && rehearsal.is_small();
}

template <auto kRoutine, typename Result>
[[gnu::noinline]] Result perform(Entry& entry, auto... arguments) {
  BlasCall call(entry, BlasCall::Purpose::perform);
  try {
    Invoker<kRoutine>::invoke(call, arguments...);
  } catch (const std::bad_alloc&) {
    stop("the host has too little memory even to fall back on its own BLAS");
  }
  if (call.is_for_host()) return call_host<Result>(entry, arguments...);
  if (call.invalid_argument() != 0) {
    // Libraries differ in what they accept, and in how they refuse the rest.
    if (find_host_function(entry)) return call_host<Result>(entry, arguments...);
    report_invalid_argument(entry, call.invalid_argument());
  }
  if constexpr (!std::is_void_v<Result>) {
    std::conditional_t<std::is_integral_v<Result>, int64_t, Result> result;
    std::memcpy(&result, call.result(), sizeof result);
    return static_cast<Result>(result);
  }
}

/// The body of every exported routine.
template <auto kRoutine, typename Result = void>
Result serve(Entry& entry, auto... arguments) {
  bool forwards = entry.forwards_small_calls.load(std::memory_order_acquire);
  if constexpr (!Invoker<kRoutine>::kIsLevelOne) {
    forwards = forwards && is_valid_and_small<kRoutine>(entry, arguments...);
  }
  if (forwards) return call_host<Result>(entry, arguments...);
  return perform<kRoutine, Result>(entry, arguments...);
}

}  // namespace temper::system_blas
