// The real cuBLAS, and the part of its interface that the face needs. Releases 12 and 13 agree on
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <temper/temper.hpp>

#include "compat/cublas/server.h"

namespace temper::cublas_face {

using Status = int;
inline constexpr Status kSuccess = 0;
inline constexpr Status kExecutionFailed = 13;
inline constexpr Status kLeftToCublas = kTemperLeavesToCublas;

/// Of a cudaDataType; nothing for one that the face does not serve.
std::optional<Type> type_of(int32_t code);

inline constexpr int32_t kCompute32F = 68;

/// What a cublasComputeType_t asks for.
struct Computation {
  Type scalars;
  bool may_round = false;  ///< Inputs of f32 may be rounded as far as tf32 does.
};

/// Nothing for one that prescribes its method, or does not go with these types.
std::optional<Computation> computation_of(int32_t code, Type input, Type output);

/// Looks a function up in a library or in those that it needs, and notes if it is missing.
class Importer {
 public:
  explicit Importer(void* library) : library_(library) {}
  bool is_complete() const { return is_complete_; }

 protected:
  template <typename... Parameters>
  auto import(const char* name) {
    return reinterpret_cast<Status (*)(Parameters...)>(symbol(name));
  }

 private:
  void* symbol(const char* name);

  void* library_;
  bool is_complete_ = true;
};

#define TEMPER_IMPORT(name, ...) Status (*name)(__VA_ARGS__) = import <__VA_ARGS__>(#name)

struct Cublas : Importer {
  using Importer::Importer;
  TEMPER_IMPORT(cublasGetMathMode, void*, int*);
  TEMPER_IMPORT(cublasGetPointerMode_v2, void*, int*);
  TEMPER_IMPORT(cublasGetProperty, int, int*);
  TEMPER_IMPORT(cublasGetSmCountTarget, void*, int*);
  TEMPER_IMPORT(cublasGetStream_v2, void*, CUstream_st**);
};

struct CublasLt : Importer {
  using Importer::Importer;
  TEMPER_IMPORT(cublasLtGetProperty, int, int*);
  TEMPER_IMPORT(cublasLtMatmulDescGetAttribute, const void*, int, void*, size_t, size_t*);
  TEMPER_IMPORT(cublasLtMatrixLayoutGetAttribute, const void*, int, void*, size_t, size_t*);
};

struct Driver : Importer {
  using Importer::Importer;
  TEMPER_IMPORT(cuCtxGetCurrent, void**);
  TEMPER_IMPORT(cuCtxGetDevice, int*);
  TEMPER_IMPORT(cuCtxGetId, void*, uint64_t*);
  TEMPER_IMPORT(cuDeviceGetName, char*, int, int);
  TEMPER_IMPORT(cuStreamIsCapturing, CUstream_st*, int*);
  TEMPER_IMPORT(cuStreamSynchronize, CUstream_st*);
};

#undef TEMPER_IMPORT

const Driver& driver();

}  // namespace temper::cublas_face
