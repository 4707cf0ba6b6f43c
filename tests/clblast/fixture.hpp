#pragma once

#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>
#include <gmock/gmock.h>

#include <complex>
#include <limits>
#include <memory>
#include <vector>

// A program that knows only OpenCL and CLBlast. Its numbers are small whole ones, so that results
// are exact.
namespace temper::testing {

using namespace clblast;
using enum StatusCode;
using Floats = std::vector<float>;
using Complex = std::complex<float>;
using Complexes = std::vector<Complex>;

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr Layout kColumns = Layout::kColMajor;
inline constexpr Layout kRows = Layout::kRowMajor;
inline constexpr Transpose kN = Transpose::kNo;
inline constexpr Transpose kT = Transpose::kYes;
inline constexpr Triangle kLower = Triangle::kLower;
inline constexpr Triangle kUpper = Triangle::kUpper;
inline constexpr Diagonal kNonUnit = Diagonal::kNonUnit;
inline constexpr Side kLeft = Side::kLeft;

/// The OpenCL device that TEMPER_DEVICE names, or else the first.
cl_device_id opencl_device();

/// A context with one queue, and the buffers that are made in it.
class Program {
 public:
  explicit Program(cl_command_queue_properties properties = 0);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  cl_mem buffer(const void* data, size_t bytes);
  cl_mem buffer(const Floats& values) { return buffer<float>(values); }
  template <typename T>
  cl_mem buffer(const std::vector<T>& values) {
    return buffer(values.data(), values.size() * sizeof(T));
  }

  /// Waits for earlier work only if the queue is in order.
  template <typename T = float>
  std::vector<T> read(cl_mem memory) const {
    std::vector<T> values(bytes_in(memory) / sizeof(T));
    read_into(values.data(), memory);
    return values;
  }

  cl_context context;
  cl_command_queue queue;

 private:
  static size_t bytes_in(cl_mem memory);
  void read_into(void* data, cl_mem memory) const;

  std::vector<cl_mem> buffers_;
};

class Clblast : public ::testing::Test, public Program {
 protected:
  cl_command_queue* q = &queue;
};

}  // namespace temper::testing

namespace clblast {
inline void PrintTo(StatusCode status, std::ostream* out) { *out << static_cast<int>(status); }
}  // namespace clblast
