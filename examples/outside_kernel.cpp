// Tunes an OpenCL kernel that has nothing to do with BLAS. The first run times it and stores the
// times; every run then asks the database for its parameters.
//
//     outside_kernel [FOLDER]

#include <CL/cl.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <temper/tuning.hpp>
#include <vector>

namespace {

namespace tuning = temper::tuning;

constexpr const char* kSource = R"(
kernel void ramp(global uint* out) {
  const uint first = get_global_id(0) * PER_ITEM;
  for (uint i = first; i < first + PER_ITEM; ++i) out[i] = 3 * i;
})";

template <typename T>
using Owned = std::unique_ptr<T, cl_int (*)(T*)>;

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

class Ramp {
 public:
  static constexpr size_t kCount = 1 << 20;

  explicit Ramp(cl_device_id device)
      : device_(device),
        context_(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext),
        queue_(clCreateCommandQueue(context_.get(), device, 0, nullptr), clReleaseCommandQueue) {}

  cl_command_queue queue() const { return queue_.get(); }

  /// Builds, checks and times one config, and stores what came of it.
  void try_config(tuning::Database& database, const temper::Queue& where, const tuning::Task& task,
                  const tuning::Config& config) const {
    const size_t per_item = config.parameters.at("per_item");
    const size_t group = config.parameters.at("group");

    const char* source = kSource;
    const Owned<_cl_program> program(
        clCreateProgramWithSource(context_.get(), 1, &source, nullptr, nullptr), clReleaseProgram);
    const std::string options = "-DPER_ITEM=" + std::to_string(per_item);
    if (clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr) !=
        CL_SUCCESS) {
      return database.store(where, task, config, tuning::Failure::build);
    }

    std::vector<cl_uint> values(kCount);
    const size_t bytes = kCount * sizeof(cl_uint);
    const Owned<_cl_mem> buffer(
        clCreateBuffer(context_.get(), CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr),
        clReleaseMemObject);
    const Owned<_cl_kernel> kernel(clCreateKernel(program.get(), "ramp", nullptr), clReleaseKernel);
    cl_mem out = buffer.get();
    check(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &out));
    const size_t items = kCount / per_item;
    const auto launch = [&] {
      return clEnqueueNDRangeKernel(queue(), kernel.get(), 1, nullptr, &items, &group, 0, nullptr,
                                    nullptr);
    };
    if (launch() != CL_SUCCESS) return database.store(where, task, config, tuning::Failure::launch);

    check(clEnqueueReadBuffer(queue(), out, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    for (size_t i = 0; i < kCount; ++i) {
      if (values[i] != 3 * i)
        return database.store(where, task, config, tuning::Failure::wrong_answer);
    }

    constexpr int kLaunches = 20;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kLaunches; ++i) check(launch());
    check(clFinish(queue()));
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    database.store(where, task, config, elapsed.count() / kLaunches, "wall time of 20 launches");
  }

 private:
  cl_device_id device_;
  Owned<_cl_context> context_;
  Owned<_cl_command_queue> queue_;
};

cl_device_id first_device() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
}

}  // namespace

int main(int argc, char** argv) try {
  const Ramp ramp(first_device());
  const auto queue = temper::Queue::from_opencl(ramp.queue());
  tuning::Database database(argc > 1 ? argv[1] : "");
  const tuning::Task task = {.kernel = "ramp", .extents = {{"n", Ramp::kCount}}, .type = "u32"};

  std::vector<tuning::Candidate> candidates = database.look_up(queue, task);
  if (candidates.empty() || candidates.front().level > tuning::Level::device) {
    std::puts("This device has no records of the kernel; timing it.");
    for (const int64_t per_item : {1, 16}) {
      for (const int64_t group : {16, 256}) {
        ramp.try_config(database, queue, task,
                        {.parameters = {{"per_item", per_item}, {"group", group}}});
      }
    }
    candidates = database.look_up(queue, task);
  }
  if (candidates.empty()) throw std::runtime_error("no config works on this device");

  for (const auto& [name, value] : candidates.front().config.parameters) {
    std::printf("%s = %lld\n", name.c_str(), static_cast<long long>(value));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
