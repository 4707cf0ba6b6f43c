#pragma once

#include <array>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "verify/trial.hpp"
#include "workload/workload.hpp"

namespace temper::impl::cli {

/// cuBLAS takes BLAS's arguments in Fortran's order, but integers and options by value.
struct Dialect {
  bool is_cublas = false;
  std::function<void*(const View&)> address_of;
};

/// A call on a trial's operands, as another library's symbol and arguments.
class PeerCall {
 public:
  /// Fails if BLAS has no such routine.
  PeerCall(const WorkloadRow& call, const Trial& trial, const Dialect& dialect);
  PeerCall(const PeerCall&) = delete;
  PeerCall& operator=(const PeerCall&) = delete;

  const std::string& symbol() const { return symbol_; }
  const std::vector<void*>& arguments() const { return arguments_; }

 private:
  void add_integer(int64_t value);
  void add_option(char letter, int cublas_code);
  void add_number(DType type, Number value);

  bool is_cublas_;
  std::string symbol_;
  std::vector<void*> arguments_;
  struct alignas(16) Cell {
    std::array<std::byte, sizeof(Number)> bytes;
  };
  std::deque<Cell> cells_;  ///< What is passed by address.
};

/// For a function whose arguments are all integers or pointers. Under Linux's calling conventions
/// each takes one word, and any that the function lacks are ignored.
template <typename Result>
Result call_with(void* function, std::span<void* const> arguments) {
  std::array<void*, 16> w = {};
  std::ranges::copy(arguments, w.begin());
  return std::apply(
      [&](auto... words) {
        return reinterpret_cast<Result (*)(decltype(words)...)>(function)(words...);
      },
      w);
}

}  // namespace temper::impl::cli
