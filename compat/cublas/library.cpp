#include "compat/cublas/library.hpp"

#include <dlfcn.h>

#include "compat/common/arguments.hpp"

namespace temper::cublas_face {

std::optional<Type> type_of(int32_t code) {
  switch (code) {
    case 0: return Type::f32;
    case 1: return Type::f64;
    case 2: return Type::f16;
    case 4: return Type::c32;
    case 5: return Type::c64;
    case 14: return Type::bf16;
    default: return std::nullopt;
  }
}

std::optional<Computation> computation_of(int32_t code, Type input, Type output) {
  constexpr int32_t kCompute16F = 64, kCompute64F = 70;
  constexpr int32_t kFast16F = 74, kFast16BF = 75, kFastTf32 = 77;
  const bool is_narrow = input == Type::f16 || input == Type::bf16;
  if (is_narrow && code == kCompute32F && (output == input || output == Type::f32))
    return {{Type::f32}};
  if (output != input) return std::nullopt;
  if (is_narrow)
    return input == Type::f16 && code == kCompute16F ? std::optional(Computation{input})
                                                     : std::nullopt;
  if (code == (compat::is_double(input) ? kCompute64F : kCompute32F)) return {{input}};
  const bool is_fast = code == kFast16F || code == kFast16BF || code == kFastTf32;
  if (is_fast && !compat::is_double(input)) return {{input, /*may_round=*/true}};
  return std::nullopt;
}

void* Importer::symbol(const char* name) {
  void* address = library_ != nullptr ? dlsym(library_, name) : nullptr;
  if (address == nullptr) is_complete_ = false;
  return address;
}

const Driver& driver() {
  static const Driver loaded(dlopen("libcuda.so.1", RTLD_LAZY));
  return loaded;
}

}  // namespace temper::cublas_face
