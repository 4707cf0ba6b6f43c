#pragma once

#include <array>
#include <complex>
#include <functional>

#include "compat/common/arguments.hpp"
#include "compat/cublas/gpu.hpp"
#include "compat/cublas/library.hpp"

namespace temper::cublas_face {

using compat::Transpose;

class CublasCall;

enum class Form { plain, hermitian, strided, by_pointers, watched };

/// A row of functions.h.
struct Function {
  std::string_view name;
  Status (*routine)(CublasCall&);
  Type type;
  Form form;
  bool has_64_bit_sizes = name.ends_with("_64");
};

/// A function of one of the process's real libraries.
struct Binding {
  const Function& function;
  Cublas cublas;
  CublasLt lt;
  bool is_known_release = false;
};

struct Workspace {
  void* memory = nullptr;
  size_t bytes = 0;
};

/// What a handle, or for cuBLASLt the call itself, says about where and how a call runs.
struct Settings {
  CUstream_st* stream = nullptr;
  Workspace workspace;
  bool scalars_are_on_device = false;
  bool may_round = false;         ///< The program allows tf32.
  bool cublas_may_round = false;  ///< Whether or not that is certain.
};

/// One call of a function. A routine reads its arguments in order, asks whether Temper `takes` the
/// work, and then has it `run`. Whatever is invalid or unusual is left to cuBLAS, so that the
/// program gets cuBLAS's own status or meaning.
class CublasCall {
 public:
  CublasCall(const Binding& binding, const intptr_t* arguments)
      : binding_(binding), handle_(reinterpret_cast<void*>(*arguments)), next_(arguments + 1) {}

  const Function& function() const { return binding_.function; }
  const CublasLt& lt() const { return binding_.lt; }
  void* handle() const { return handle_; }

  void require(bool is_usual) { is_usual_ = is_usual_ && is_usual; }

  // Arguments

  int64_t next_long() { return *next_++; }
  int32_t next_int() { return static_cast<int32_t>(next_long()); }
  void* next_pointer() { return reinterpret_cast<void*>(next_long()); }

  /// An extent, a leading dimension or an increment.
  int64_t next_size();
  /// One of `count` options that are numbered from 0.
  int next_option(int count);
  Transpose next_transpose() { return transpose_of(next_int()); }
  compat::Triangle next_triangle() { return next_option(2) == 0 ? TEMPER_LOWER : TEMPER_UPPER; }

  Transpose transpose_of(int32_t code);
  Type type_of(int32_t code);

  // Who serves

  /// Quick, for leaving early.
  bool may_take(const Work& work) const;

  /// Reads the settings from the handle. `computation` is for a call that states its own.
  bool takes(const Work& work, const std::optional<Computation>& computation = {});
  bool takes_under(const Work& work, const Settings& given);

  // Operands, once it does

  const Settings& settings() const { return settings_; }
  View matrix(Transpose op, const void* data, Type type, int64_t rows, int64_t cols, int64_t lead);
  View vector(const void* data, int64_t size, int64_t increment);

  /// The value of a scalar in host memory.
  std::complex<double> number_at(const void* scalar, Type type);
  Scalar scalar(const void* scalar, Type type);

  /// Alpha. Libraries differ in what a factor of 0 does to NaN.
  Scalar factor(const void* scalar, Type type);

  // Running

  template <typename Enqueue>
  Status run(const Enqueue& enqueue) {
    return enqueue_and_count(std::cref(enqueue));
  }

  /// For a routine that gives one number, which `enqueue` gets a view for. In host pointer mode
  /// this waits for it.
  Status run_for_result(void* result, Type type,
                        const std::function<void(Queue&, const View&)>& enqueue);

  bool has_run() const { return has_run_; }

 private:
  Status enqueue_and_count(const std::function<void(Queue&)>& enqueue);
  bool is_captured() const;

  const Binding& binding_;
  void* handle_;
  const intptr_t* next_;
  bool is_usual_ = true;
  bool has_run_ = false;
  Settings settings_;
  std::shared_ptr<Gpu> gpu_;
  std::unique_lock<std::mutex> lock_;
  std::array<View, 2> scalars_;  ///< Those on the device.
  size_t scalar_count_ = 0;
};

/// cuBLAS is not told how far an operand's memory reaches.
Memory unbounded(const void* data, Type type);

}  // namespace temper::cublas_face
