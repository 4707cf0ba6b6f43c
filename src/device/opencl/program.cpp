#include "device/opencl/program.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "core/error.hpp"

namespace temper::impl::opencl {
namespace {

void build(const ProgramBuilder& builder, cl_program program) {
  const cl_int status =
      api().clBuildProgram(program, 1, &builder.device, builder.options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  if (may_pass(status)) fail_with(status, "build a program");
  size_t size = 0;
  api().clGetProgramBuildInfo(program, builder.device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  api().clGetProgramBuildInfo(program, builder.device, CL_PROGRAM_BUILD_LOG, size, log.data(),
                              nullptr);
  fail(ErrorKind::build_failed, "the OpenCL compiler failed ({}): {}", status, log.c_str());
}

/// A program has a binary for each device of its context, empty unless it was built for that one.
std::string only_binary_of(cl_program program) {
  const auto getter = api().clGetProgramInfo;
  std::vector<size_t> sizes(property<cl_uint>(getter, program, CL_PROGRAM_NUM_DEVICES));
  check(getter(program, CL_PROGRAM_BINARY_SIZES, std::span(sizes).size_bytes(), sizes.data(),
               nullptr),
        "query a program");
  std::vector<std::string> binaries;
  binaries.reserve(sizes.size());
  for (const size_t size : sizes) binaries.emplace_back(size, '\0');
  std::vector<char*> targets(binaries.size());
  std::ranges::transform(binaries, targets.begin(), [](std::string& text) { return text.data(); });
  check(getter(program, CL_PROGRAM_BINARIES, std::span(targets).size_bytes(), targets.data(),
               nullptr),
        "fetch a program's binary");
  return *std::ranges::max_element(binaries, {}, &std::string::size);
}

}  // namespace

std::string ProgramBuilder::compile(const std::string& source) const {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  const Owned<cl_program> program(
      api().clCreateProgramWithSource(context, 1, &text, nullptr, &status));
  check(status, "create a program");
  build(*this, program.get());
  return only_binary_of(program.get());
}

Owned<cl_kernel> ProgramBuilder::load(const std::string& binary, const std::string& entry) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  const Owned<cl_program> program(
      api().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status));
  if (may_pass(status)) fail_with(status, "load a binary");
  if (status != CL_SUCCESS) {
    fail(ErrorKind::build_failed, "the driver refused its own binary of {} ({})", entry, status);
  }
  build(*this, program.get());
  Owned<cl_kernel> kernel(api().clCreateKernel(program.get(), entry.c_str(), &status));
  if (may_pass(status)) fail_with(status, "create a kernel");
  if (status != CL_SUCCESS) {
    fail(ErrorKind::build_failed, "the driver cannot create the kernel {} ({})", entry, status);
  }
  return kernel;
}

std::string retargeted_to_sm90a(std::string ptx) {
  constexpr std::string_view kTarget = ".target sm_90";
  const size_t target = ptx.find(kTarget);
  if (target == std::string::npos) {
    fail(ErrorKind::build_failed, "the driver's binary is not PTX for sm_90");
  }
  if (ptx[target + kTarget.size()] != 'a') ptx.insert(target + kTarget.size(), "a");

  constexpr std::string_view kMarker = "//sm_90a ";
  for (size_t at = ptx.find(kMarker); at != std::string::npos; at = ptx.find(kMarker, at)) {
    ptx.erase(at, kMarker.size());
  }
  return ptx;
}

}  // namespace temper::impl::opencl
