#include <algorithm>
#include <temper/tuning.hpp>

#include "compat/clblast/call.hpp"
#include "compat/clblast/opencl.hpp"

using namespace temper;
using namespace temper::clblast_face;
using clblast::Precision;

namespace {

using Parameters = std::unordered_map<std::string, size_t>;

/// The job of one of CLBlast's tuners, in Temper's terms.
struct Job {
  const char* routine;
  size_t m, n, k;  ///< 1 where the routine takes no such size.
  std::initializer_list<const char*> transposes;
  std::initializer_list<const char*> kernels;  ///< CLBlast's, whose parameters the caller gets.
};

Precision precision_of(Type type) {
  switch (type) {
    case Type::f16: return Precision::kHalf;
    case Type::f32: return Precision::kSingle;
    case Type::f64: return Precision::kDouble;
    case Type::c32: return Precision::kComplexSingle;
    default: return Precision::kComplexDouble;
  }
}

std::vector<tuning::Problem> problems_of(const Job& job, Type type) {
  const auto extent = [](size_t size) {
    require(size > 0 && size <= INT64_MAX, StatusCode::kInvalidDimension);
    return static_cast<int64_t>(size);
  };
  std::vector<tuning::Problem> problems;
  problems.reserve(job.transposes.size());
  for (const char* transposes : job.transposes) {
    problems.push_back({.routine = job.routine,
                        .m = extent(job.m),
                        .n = extent(job.n),
                        .k = extent(job.k),
                        .type = type,
                        .transposes = transposes});
  }
  return problems;
}

/// CLBlast searches a fraction of its space, and takes 0 for all of it. Here that is a minute.
void search(const Queue& queue, const std::vector<tuning::Problem>& problems, double fraction) {
  constexpr double kWholeSeconds = 60;
  constexpr double kLeastSeconds = 5;
  constexpr double kMostSeconds = 300;
  double seconds = fraction > 0 && fraction < 1 ? std::max(fraction * kWholeSeconds, kLeastSeconds)
                                                : kWholeSeconds;
  // A slow compiler can use up a short budget before the problems have the trials that they need.
  constexpr int64_t kTrialsToTune = 3;
  int64_t trials = 0;
  while ((trials += tuning::tune(queue, problems, seconds).trials) <
         kTrialsToTune * std::ssize(problems)) {
    seconds *= 2;
    if (seconds > kMostSeconds) throw Error(TEMPER_DRIVER_ERROR, "the tuner timed too few kernels");
  }
}

void tune(const ClblastCall& call, const Job& job, double fraction, Parameters& parameters) {
  search(call.queue(), problems_of(job, call.type()), fraction);
  cl_device_id device = nullptr;
  check(opencl().clGetCommandQueueInfo(static_cast<cl_command_queue>(call.queue().native()),
                                       CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr));
  for (const char* kernel : job.kernels) {
    const StatusCode status =
        RetrieveParameters(device, kernel, precision_of(call.type()), parameters);
    require(status == StatusCode::kSuccess, status);
  }
}

template <typename T>
StatusCode tune(cl_command_queue* queue, const Job& job, double fraction, Parameters& parameters) {
  return guarded(
      [&] { tune(ClblastCall(type_of(T{}), queue, nullptr), job, fraction, parameters); });
}

}  // namespace

namespace clblast {

template <typename T>
StatusCode TuneXaxpy(cl_command_queue* queue, size_t n, double fraction, Parameters& parameters) {
  return tune<T>(queue, {"axpy", 1, n, 1, {""}, {"Xaxpy"}}, fraction, parameters);
}
EXPORT_SDCZH(TuneXaxpy);

template <typename T>
StatusCode TuneXdot(cl_command_queue* queue, size_t n, double fraction, Parameters& parameters) {
  return tune<T>(queue, {"dot", 1, n, 1, {""}, {"Xdot"}}, fraction, parameters);
}
EXPORT_SDCZH(TuneXdot);

template <typename T>
StatusCode TuneXgemv(cl_command_queue* queue, size_t m, size_t n, double fraction,
                     Parameters& parameters) {
  return tune<T>(queue, {"gemv", m, n, 1, {"N", "T"}, {"Xgemv", "XgemvFast", "XgemvFastRot"}},
                 fraction, parameters);
}
EXPORT_SDCZH(TuneXgemv);

template <typename T>
StatusCode TuneXger(cl_command_queue* queue, size_t m, size_t n, double fraction,
                    Parameters& parameters) {
  return tune<T>(queue, {"ger", m, n, 1, {""}, {"Xger"}}, fraction, parameters);
}
EXPORT_SDCZH(TuneXger);

template <typename T>
StatusCode TuneXgemm(cl_command_queue* queue, size_t m, size_t n, size_t k, double fraction,
                     Parameters& parameters) {
  return tune<T>(queue, {"gemm", m, n, k, {"NN", "NT", "TN", "TT"}, {"Xgemm"}}, fraction,
                 parameters);
}
EXPORT_SDCZH(TuneXgemm);

template <typename T>
StatusCode TuneXgemmDirect(cl_command_queue* queue, size_t m, size_t n, size_t k, double fraction,
                           Parameters& parameters) {
  return tune<T>(queue, {"gemm", m, n, k, {"NN", "NT", "TN", "TT"}, {"XgemmDirect"}}, fraction,
                 parameters);
}
EXPORT_SDCZH(TuneXgemmDirect);

template <typename T>
StatusCode TuneCopy(cl_command_queue* queue, size_t m, size_t n, double fraction,
                    Parameters& parameters) {
  return tune<T>(queue, {"omatcopy", m, n, 1, {"N"}, {"Copy"}}, fraction, parameters);
}
EXPORT_SDCZH(TuneCopy);

template <typename T>
StatusCode TunePad(cl_command_queue* queue, size_t m, size_t n, double fraction,
                   Parameters& parameters) {
  return tune<T>(queue, {"omatcopy", m, n, 1, {"N"}, {"Pad"}}, fraction, parameters);
}
EXPORT_SDCZH(TunePad);

template <typename T>
StatusCode TuneTranspose(cl_command_queue* queue, size_t m, size_t n, double fraction,
                         Parameters& parameters) {
  return tune<T>(queue, {"omatcopy", m, n, 1, {"T"}, {"Transpose"}}, fraction, parameters);
}
EXPORT_SDCZH(TuneTranspose);

template <typename T>
StatusCode TunePadtranspose(cl_command_queue* queue, size_t m, size_t n, double fraction,
                            Parameters& parameters) {
  return tune<T>(queue, {"omatcopy", m, n, 1, {"T"}, {"Padtranspose"}}, fraction, parameters);
}
EXPORT_SDCZH(TunePadtranspose);

// CLBlast inverts blocks of a triangle of order n for its trsm. Temper substitutes, so k, the size
// of a block, has no meaning.
template <typename T>
StatusCode TuneInvert(cl_command_queue* queue, size_t m, size_t n, size_t /*k*/, double fraction,
                      Parameters& parameters) {
  return tune<T>(queue, {"trsm", n, m, 1, {"N"}, {"Invert"}}, fraction, parameters);
}
EXPORT_SDCZH(TuneInvert);

}  // namespace clblast
