#include "faults/drivers/remembered_binaries.hpp"

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace temper::testing {
namespace {

using Binary = std::vector<unsigned char>;

cl_icd_dispatch real;
std::mutex mutex;
std::map<std::string, Binary> binaries;

Binary compile(cl_context context, const char* source) {
  cl_program program = real.clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  real.clBuildProgram(program, 0, nullptr, "-w", nullptr, nullptr);
  size_t size = 0;
  real.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  Binary binary(size);
  unsigned char* bytes = binary.data();
  real.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  real.clReleaseProgram(program);
  return binary;
}

cl_program program_of(cl_context context, cl_uint /*count*/, const char** sources,
                      const size_t* /*lengths*/, cl_int* status) {
  const std::lock_guard lock(mutex);
  Binary& binary = binaries[*sources];
  if (binary.empty()) binary = compile(context, *sources);
  cl_device_id device = nullptr;
  real.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr);
  const size_t size = binary.size();
  const unsigned char* bytes = binary.data();
  return real.clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, status);
}

}  // namespace

void remember_binaries(cl_icd_dispatch& driver) {
  real = driver;
  driver.clCreateProgramWithSource = program_of;
}

}  // namespace temper::testing
