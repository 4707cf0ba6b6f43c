// The way from an exported function of either interface to its routine, and on to the host BLAS.
#pragma once

#include <string_view>
#include <tuple>
#include <type_traits>

#include "compat/blas/call.hpp"

namespace temper::system_blas {

/// The first argument of CBLAS's matrix routines.
enum class Order : int { row_major = 101, column_major = 102 };

/// Unlike toupper, it does not depend on the locale.
constexpr char capital_of(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// Calls xerbla_ or cblas_xerbla, which the program may have replaced.
void report_invalid_argument(const Entry& entry, Position position);

/// Turns arguments into a routine's parameters. Fortran passes letters and addresses, where CBLAS
/// passes codes and mostly values.
class Reader {
 public:
  explicit Reader(Call& call) : call_(call) {}

  void read_order(Order order) {
    call_.require(order == Order::row_major || order == Order::column_major, ++position_);
    call_.set_row_major(order == Order::row_major);
  }

  template <typename Parameter, typename Argument>
  Parameter read(const Argument& argument) {
    ++position_;
    if constexpr (std::is_same_v<Parameter, Output>) {
      return argument;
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
  static Input plain(const float& value) { return &value; }
  static Input plain(const double& value) { return &value; }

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
    return {
        .transposes = index == 1 || index == 2, .conjugates = index >= 2, .position = position_};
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
  static Input convert(Input data, As<Input>) { return data; }

  Real convert(Input scalar, As<Real>) const { return {part_of(scalar, 0)}; }
  Number convert(Input scalar, As<Number>) const {
    return {part_of(scalar, 0), is_complex(call_.type()) ? part_of(scalar, 1) : 0};
  }
  double part_of(Input scalar, int index) const {
    if (is_double(call_.type())) return static_cast<const double*>(scalar)[index];
    return static_cast<const float*>(scalar)[index];
  }

  Call& call_;
  Position position_ = 0;
};

/// Calls a routine with what a Reader makes of the arguments.
template <typename... Parameters>
struct Invocation {
  // Its arguments are in braces, and so are read in order.
  Invocation(void (*routine)(Call&, Parameters...), Call& call, Parameters... parameters) {
    routine(call, parameters...);
  }
};

template <typename... Parameters, typename... Arguments>
void read_and_call(void (*routine)(Call&, Parameters...), Call& call, Reader reader,
                   const Arguments&... arguments) {
  Invocation<Parameters...>{routine, call, reader.read<Parameters>(arguments)...};
}

template <typename... Parameters, typename... Arguments>
void read_and_call(void (*routine)(Call&, Parameters...), Call& call, Reader reader,
                   const Order& order, const Arguments&... arguments) {
  reader.read_order(order);
  read_and_call(routine, call, reader, arguments...);
}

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

/// The body of every exported routine.
template <typename Result = void, typename Routine, typename... Arguments>
Result serve(Entry& entry, Routine* routine, Arguments... arguments) {
  Call call(entry);
  read_and_call(routine, call, Reader(call), arguments...);
  if (call.is_for_host()) return call_host<Result>(entry, arguments...);
  if (call.invalid_argument() != 0) report_invalid_argument(entry, call.invalid_argument());
  if constexpr (!std::is_void_v<Result>) {
    std::conditional_t<std::is_integral_v<Result>, int64_t, Result> result;
    std::memcpy(&result, call.result(), sizeof result);
    return static_cast<Result>(result);
  }
}

}  // namespace temper::system_blas
