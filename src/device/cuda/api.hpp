#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "os/shared_library.hpp"

// The part of the CUDA driver API that Temper calls, declared here so that building needs no
// toolkit. Device pointers are void*, which has CUdeviceptr's size and calling convention.
namespace temper::impl::cuda {

using Status = int;
using Ordinal = int;
using ContextHandle = struct OpaqueContext*;
using EventHandle = struct OpaqueEvent*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using ModuleHandle = struct OpaqueModule*;
using StreamHandle = struct OpaqueStream*;
using UserObjectHandle = struct OpaqueUserObject*;

inline constexpr Status kSuccess = 0;
inline constexpr Status kInvalidValue = 1;
inline constexpr Status kOutOfMemory = 2;
inline constexpr Status kNoDevice = 100;
inline constexpr Status kInvalidImage = 200;
inline constexpr Status kInvalidContext = 201;
inline constexpr Status kNoBinaryForGpu = 209;
inline constexpr Status kNotFound = 500;
inline constexpr Status kNotReady = 600;
inline constexpr Status kContextIsDestroyed = 709;

inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventWithoutTiming = 2;
inline constexpr int kFunctionMaxDynamicSharedBytes = 8;
inline constexpr int kPointerDevicePointer = 3;
inline constexpr int kLaunchProgrammaticSerialization = 6;
inline constexpr int kCaptureIsActive = 1;
inline constexpr int kCaptureModeRelaxed = 2;
inline constexpr unsigned kUserObjectWithoutSync = 1;
inline constexpr unsigned kGraphTakesReference = 1;

/// 0 and 1 name a context's default stream, and this one the calling thread's.
inline constexpr uintptr_t kPerThreadStream = 2;

enum class DeviceAttribute {
  max_threads_per_block = 1,
  clock_khz = 13,
  multiprocessors = 16,
  has_watchdog = 17,
  l2_bytes = 38,
  capability_major = 75,
  capability_minor = 76,
  max_shared_bytes_opt_in = 97,
};

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  StreamHandle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

#define TEMPER_IMPORT(name, suffix, ...) \
  Status (*name)(__VA_ARGS__) = library.function<Status(__VA_ARGS__)>(#name suffix)

struct Api {
  SharedLibrary library;
  TEMPER_IMPORT(cuCtxGetCurrent, "", ContextHandle*);
  TEMPER_IMPORT(cuCtxGetDevice, "", Ordinal*);
  TEMPER_IMPORT(cuCtxPopCurrent, "_v2", ContextHandle*);
  TEMPER_IMPORT(cuCtxPushCurrent, "_v2", ContextHandle);
  TEMPER_IMPORT(cuCtxSynchronize, "", void);
  TEMPER_IMPORT(cuDeviceGetAttribute, "", int*, DeviceAttribute, Ordinal);
  TEMPER_IMPORT(cuDeviceGetCount, "", int*);
  TEMPER_IMPORT(cuDeviceGetName, "", char*, int, Ordinal);
  TEMPER_IMPORT(cuDevicePrimaryCtxRelease, "_v2", Ordinal);
  TEMPER_IMPORT(cuDevicePrimaryCtxRetain, "", ContextHandle*, Ordinal);
  TEMPER_IMPORT(cuDeviceTotalMem, "_v2", size_t*, Ordinal);
  TEMPER_IMPORT(cuDriverGetVersion, "", int*);
  TEMPER_IMPORT(cuEventCreate, "", EventHandle*, unsigned);
  TEMPER_IMPORT(cuEventDestroy, "_v2", EventHandle);
  TEMPER_IMPORT(cuEventElapsedTime, "", float*, EventHandle, EventHandle);
  TEMPER_IMPORT(cuEventQuery, "", EventHandle);
  TEMPER_IMPORT(cuEventRecord, "", EventHandle, StreamHandle);
  TEMPER_IMPORT(cuEventSynchronize, "", EventHandle);
  TEMPER_IMPORT(cuFuncSetAttribute, "", FunctionHandle, int, int);
  TEMPER_IMPORT(cuGetErrorName, "", Status, const char**);
  TEMPER_IMPORT(cuGraphRetainUserObject, "", GraphHandle, UserObjectHandle, unsigned, unsigned);
  TEMPER_IMPORT(cuInit, "", unsigned);
  TEMPER_IMPORT(cuLaunchHostFunc, "", StreamHandle, void (*)(void*), void*);
  TEMPER_IMPORT(cuLaunchKernelEx, "", const LaunchConfig*, FunctionHandle, const void**, void**);
  TEMPER_IMPORT(cuMemAlloc, "_v2", void**, size_t);
  TEMPER_IMPORT(cuMemAllocHost, "_v2", void**, size_t);
  TEMPER_IMPORT(cuMemFree, "_v2", void*);
  TEMPER_IMPORT(cuMemFreeHost, "", void*);
  TEMPER_IMPORT(cuMemcpyDtoHAsync, "_v2", void*, const void*, size_t, StreamHandle);
  TEMPER_IMPORT(cuMemcpyHtoDAsync, "_v2", void*, const void*, size_t, StreamHandle);
  TEMPER_IMPORT(cuModuleGetFunction, "", FunctionHandle*, ModuleHandle, const char*);
  TEMPER_IMPORT(cuModuleLoadData, "", ModuleHandle*, const void*);
  TEMPER_IMPORT(cuModuleUnload, "", ModuleHandle);
  TEMPER_IMPORT(cuPointerGetAttribute, "", void*, int, const void*);
  TEMPER_IMPORT(cuStreamCreate, "", StreamHandle*, unsigned);
  TEMPER_IMPORT(cuStreamDestroy, "_v2", StreamHandle);
  TEMPER_IMPORT(cuStreamGetCaptureInfo, "_v2", StreamHandle, int*, uint64_t*, GraphHandle*, void*,
                size_t*);
  TEMPER_IMPORT(cuStreamGetCtx, "", StreamHandle, ContextHandle*);
  TEMPER_IMPORT(cuStreamSynchronize, "", StreamHandle);
  TEMPER_IMPORT(cuStreamWaitEvent, "", StreamHandle, EventHandle, unsigned);
  TEMPER_IMPORT(cuThreadExchangeStreamCaptureMode, "", int*);
  TEMPER_IMPORT(cuUserObjectCreate, "", UserObjectHandle*, void*, void (*)(void*), unsigned,
                unsigned);
  TEMPER_IMPORT(cuUserObjectRelease, "", UserObjectHandle, unsigned);
};

#undef TEMPER_IMPORT

/// The driver, initialised. Fails with ErrorKind::no_device if it or a GPU is missing.
const Api& api();

/// 1000 * major + 10 * minor.
int driver_version();

/// Differs once a context has been destroyed or reset, though its handle may not. It is 0 for one
/// that is gone, and 1 for all before CUDA 12.
uint64_t incarnation_of(ContextHandle context);

[[noreturn]] void fail_with(Status status, std::string_view action);

/// `action` completes "cannot ...".
inline void check(Status status, std::string_view action) {
  if (status != kSuccess) fail_with(status, action);
}

/// The same for a step in loading a kernel. A fault of the kernel itself is
/// ErrorKind::build_failed.
void check_load(Status status, std::string_view action);

/// Makes a context current for a scope, and leaves the caller's as it was.
class CurrentContext {
 public:
  explicit CurrentContext(ContextHandle context) : CurrentContext(context, std::nothrow) {
    check(status_, "make the context current");
  }
  /// For destructors, which release what they can even so.
  CurrentContext(ContextHandle context, std::nothrow_t) {
    ContextHandle current = nullptr;
    api().cuCtxGetCurrent(&current);
    if (current == context) return;
    status_ = api().cuCtxPushCurrent(context);
    pushed_ = status_ == kSuccess;
  }
  ~CurrentContext() {
    ContextHandle popped = nullptr;
    if (pushed_) api().cuCtxPopCurrent(&popped);
  }
  CurrentContext(CurrentContext&&) = delete;

 private:
  Status status_ = kSuccess;
  bool pushed_ = false;
};

/// The same for a scope that allocates, frees or waits. While any thread captures a graph, the
/// driver would otherwise refuse that, and spoil the capture.
class BesideCaptures : CurrentContext {
 public:
  using CurrentContext::CurrentContext;

 private:
  struct Mode {
    Mode() { api().cuThreadExchangeStreamCaptureMode(&other); }
    ~Mode() { api().cuThreadExchangeStreamCaptureMode(&other); }
    Mode(Mode&&) = delete;

    int other = kCaptureModeRelaxed;
  } relaxed_;
};

}  // namespace temper::impl::cuda
