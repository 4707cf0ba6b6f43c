#include <barrier>
#include <cstdlib>
#include <temper/expression.hpp>
#include <thread>

#include "api/fixture.hpp"
#include "os/environment.hpp"

extern "C" temper_status square_in_c(const float* a, float* c);

namespace {
thread_local int64_t allocations = 0;
}

// These serve libtemper too.
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace temper::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Api : public ::testing::Test {
 protected:
  static void expect_invalid(temper_status status, const std::string& words) {
    EXPECT_EQ(status, TEMPER_INVALID_ARGUMENT) << words;
    EXPECT_THAT(temper_last_error(), HasSubstr(words));
  }

  void multiply(const View& left, const Options& options = {}) {
    gemm(queue, 1, left, square(b), 0, square(c), options);
  }

  Queue& queue = shared_queue();
  Buffer a{queue, kA};
  Buffer b{queue, kB};
  Buffer c{queue, kC};
};

TEST_F(Api, MultipliesFromC) {
  std::vector<float> result(4);
  ASSERT_EQ(square_in_c(kA.data(), result.data()), TEMPER_SUCCESS) << temper_last_error();
  EXPECT_THAT(result, ElementsAre(7, 10, 15, 22));
}

TEST_F(Api, FindsTheDeviceThatAQueueWouldTake) {
  EXPECT_STREQ(find_device().id, queue.device().id);
  for (const DeviceInfo& device : devices()) EXPECT_STREQ(find_device(device.id).id, device.id);
  EXPECT_TRUE(throws(TEMPER_NO_DEVICE, "no device matches", [] { find_device("absent"); }));
  expect_invalid(temper_device_find(nullptr, nullptr), "info is null");
}

TEST_F(Api, CopiesThroughAHostBufferThatOutlivesItsQueue) {
  const HostBuffer staging(Queue(), int64_t{sizeof(float)} * std::ssize(kA));
  a.read(queue, staging.bytes());
  c.write(queue, staging.bytes());
  EXPECT_EQ(contents(queue, c), kA);

  EXPECT_TRUE(HostBuffer(queue, 0).bytes().empty());
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "-1 bytes", [&] { HostBuffer(queue, -1); }));
  expect_invalid(temper_host_buffer_data(nullptr, nullptr), "is null");
}

TEST_F(Api, ViewsMeanWhatTheySay) {
  multiply(square(a));
  EXPECT_EQ(contents(queue, c), kProduct);
  multiply(transposed(square(a)));
  EXPECT_THAT(contents(queue, c), ElementsAre(17, 39, 23, 53));
  gemm(queue, 1, row_major(a, 2, 2), row_major(b, 2, 2), 0, row_major(c, 2, 2));
  EXPECT_THAT(contents(queue, c), ElementsAre(19, 22, 43, 50));

  using Complex = std::complex<float>;
  const Buffer z(queue, std::vector<Complex>{{1, 2}, {3, 4}, {0, 0}});
  gemm(queue, Complex(0, 1), conjugate_transposed(column_major(z, 2, 1)), column_major(z, 2, 1), 0,
       column_major(z, 1, 1, 1, 2));
  std::array<Complex, 1> norm;
  z.read(queue, norm, 2);
  EXPECT_EQ(norm[0], Complex(0, 30));
}

TEST_F(Api, BatchesAndScalarsMeanWhatTheySay) {
  const std::vector<int64_t> offsets = {3, 0};
  const std::vector<std::complex<double>> alphas = {10, 100};
  const View beta = column_major(a, 1, 1, 1, 1);
  gemm(queue, Scalar::per_matrix(alphas), batched(column_major(a, 1, 1), 2, 2),
       column_major(b, 1, 1), Scalar::on_device(beta), batched(column_major(c, 1, 1), offsets));
  EXPECT_THAT(contents(queue, c), ElementsAre(1498, -1, -1, 48));
}

TEST_F(Api, AWarmCallAllocatesNothing) {
  const std::vector<int64_t> offsets = {3, 0};
  const std::vector<std::complex<double>> alphas = {10, 100};
  const View element = column_major(a, 1, 1);
  Event earlier;
  const int64_t at_first = allocations;
  multiply(square(a), {.completion = &earlier});
  ASSERT_GT(allocations, at_first) << "the library's allocations are not counted";

  Assignments layers = {{square(c), matmul(tanh(matmul(square(a), square(b))), square(b))}};
  const temper_expression expression = layers.handle();
  const auto count_allocations = [&] {
    const int64_t before = allocations;
    detail::check(temper_evaluate(queue.handle(), &expression, nullptr));
    multiply(square(a));
    multiply(square(a), {.wait_for = {&earlier, 1}});
    gemm(queue, Scalar::per_matrix(alphas), element, element, Scalar::on_device(element),
         batched(column_major(c, 1, 1), offsets));
    const int64_t count = allocations - before;
    queue.finish();
    return count;
  };
  // The first rounds also set up the host copies of the tables.
  EXPECT_EQ(std::min({count_allocations(), count_allocations(), count_allocations(),
                      count_allocations()}),
            0);
}

TEST_F(Api, ThreadsShareAQueue) {
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Buffer sum(queue, std::vector<float>(4));
      Event done;
      for (int call = 0; call < 100; ++call) {
        gemm(queue, 1, square(a), square(b), 1, square(sum), {.completion = &done});
      }
      done.wait();
      EXPECT_THAT(contents(queue, sum), ElementsAre(2300, 3400, 3100, 4600));
    });
  }
}

TEST_F(Api, WorkAndBuffersOutliveTheirQueue) {
  Event done;
  {
    Queue brief;
    const Buffer left(brief, kA);
    gemm(brief, 1, square(left), square(b), 0, square(c), {.completion = &done});
  }
  done.wait();
  EXPECT_EQ(contents(queue, c), kProduct);
}

TEST_F(Api, ListsTheQueuesDevice) {
  const auto is_ours = [&](const DeviceInfo& device) {
    return std::string(device.id) == queue.device().id && device.memory_bytes > 0;
  };
  EXPECT_EQ(std::ranges::count_if(devices(), is_ours), 1);
  DeviceInfo info = {.struct_size = sizeof info};
  expect_invalid(temper_device_at(devices().size(), &info), "there is no device");
  EXPECT_TRUE(throws(TEMPER_NO_DEVICE, "no device matches 'abacus'", [] { Queue("abacus"); }));
}

TEST_F(Api, NullPointersAreErrors) {
  const Scalar scalar = 1;
  const temper_scalar* one = scalar.handle();
  const View in = square(a);
  const View out = square(c);
  temper_queue* on = queue.handle();
  expect_invalid(temper_gemm(nullptr, one, &in, &in, one, &out, nullptr), "the queue is null");
  expect_invalid(temper_gemm(on, nullptr, &in, &in, one, &out, nullptr), "alpha is null");
  expect_invalid(temper_gemm(on, one, nullptr, &in, one, &out, nullptr), "A is null");
  expect_invalid(temper_gemm(on, one, &in, nullptr, one, &out, nullptr), "B is null");
  expect_invalid(temper_gemm(on, one, &in, &in, nullptr, &out, nullptr), "beta is null");
  expect_invalid(temper_gemm(on, one, &in, &in, one, nullptr, nullptr), "C is null");
  const temper_options options = {.struct_size = sizeof options, .wait_count = 1};
  expect_invalid(temper_gemm(on, one, &in, &in, one, &out, &options), "wait_for is null");
  EXPECT_EQ(contents(queue, c), kC);

  temper_queue* no_queue = nullptr;
  temper_buffer* no_buffer = nullptr;
  temper_event* no_event = nullptr;
  void* native = nullptr;
  int complete = 0;
  for (const temper_status status :
       {temper_device_count(nullptr), temper_device_at(0, nullptr),
        temper_queue_create("", nullptr), temper_queue_from_opencl(nullptr, &no_queue),
        temper_queue_from_cuda(nullptr, nullptr), temper_queue_finish(nullptr),
        temper_queue_device(on, nullptr), temper_queue_native(nullptr, &native),
        temper_queue_set_scratch_limit(nullptr, 0),
        temper_queue_set_math_mode(nullptr, TEMPER_MATH_TF32),
        temper_buffer_create(nullptr, 4, &no_buffer), temper_buffer_native(nullptr, &native),
        temper_buffer_write(on, c.handle(), 0, 4, nullptr),
        temper_buffer_read(on, nullptr, 0, 4, &complete),
        temper_event_from_opencl(nullptr, &no_event), temper_event_from_cuda(nullptr, &no_event),
        temper_event_wait(nullptr), temper_event_is_complete(nullptr, &complete),
        temper_event_native(nullptr, &native)}) {
    EXPECT_EQ(status, TEMPER_INVALID_ARGUMENT);
  }
  temper_queue_release(no_queue);
  temper_buffer_release(no_buffer);
  temper_event_release(no_event);
}

TEST_F(Api, MalformedViewsAreErrors) {
  const auto expect_rejected = [&](std::string_view words,
                                   const std::function<void(View&)>& spoil) {
    View view = square(a);
    spoil(view);
    Event completion;
    EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, words,
                       [&] { multiply(view, {.completion = &completion}); }));
    EXPECT_EQ(completion.handle(), nullptr);
    EXPECT_EQ(contents(queue, c), kC);
  };
  expect_rejected("A's struct_size is 0", [](View& view) { view.struct_size = 0; });
  expect_rejected("not a temper_type", [](View& view) { view.type = {}; });
  expect_rejected("A has no memory", [](View& view) { view.memory = nullptr; });
  expect_rejected("but no batch_kind", [](View& view) { view.batch = 2; });
  expect_rejected("but no batch_kind", [](View& view) { view.batch = -1; });
  expect_rejected("A needs 20 bytes but its memory has 16", [](View& view) { view.offset = 1; });
  expect_rejected("batch_offsets is null", [](View& view) {
    view.batch_kind = TEMPER_BATCH_OFFSETS;
    view.batch = 1;
  });
  expect_rejected("kind of memory is not the queue's", [&](View& view) {
    const bool cuda = queue.device().backend == TEMPER_CUDA;
    view.memory_kind = cuda ? TEMPER_MEMORY_OPENCL : TEMPER_MEMORY_CUDA;
  });
}

TEST_F(Api, BadSizesAndSettingsAreErrors) {
  const auto invalid = [](std::string_view words, const std::function<void()>& action) {
    return throws(TEMPER_INVALID_ARGUMENT, words, action);
  };
  EXPECT_TRUE(invalid("cannot have -4 bytes", [&] { Buffer(queue, Type::f32, -1); }));
  EXPECT_TRUE(invalid("overflow", [&] { Buffer(queue, Type::f32, INT64_MAX); }));
  EXPECT_TRUE(invalid("cannot copy 16 bytes at offset 4", [&] { c.write(queue, kA, 1); }));
  EXPECT_TRUE(invalid("at offset -4", [&] { c.write(queue, kA, -1); }));
  EXPECT_TRUE(invalid("element type", [&] { c.write(queue, std::vector<double>(1)); }));
  EXPECT_TRUE(invalid("must be at least 2", [&] { column_major(a, 2, 2, 1); }));
  EXPECT_TRUE(invalid("cannot be negative", [&] { queue.set_scratch_limit(-1); }));
  EXPECT_TRUE(invalid("temper_math_mode", [&] { multiply(square(a), {MathMode{9}}); }));
  EXPECT_TRUE(throws(TEMPER_OUT_OF_MEMORY, "allows at most",
                     [&] { Buffer(queue, Type::f32, int64_t{1} << 50); }));
  EXPECT_EQ(contents(queue, c), kC);
}

TEST_F(Api, ALaterReleasesStructWorksUnlessItsNewMembersAreSet) {
  struct {
    View view;
    int64_t added;
  } later = {square(a), 0};
  later.view.struct_size = sizeof later;
  multiply(later.view);
  EXPECT_EQ(contents(queue, c), kProduct);
  later.added = 1;
  EXPECT_TRUE(throws(TEMPER_UNSUPPORTED, "does not have", [&] { multiply(later.view); }));
}

TEST(Process, EightThreadsMayMakeTheFirstCallTogether) {
  in_fresh_process([] {
    std::barrier start(8);
    std::array<std::jthread, 8> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        std::vector<float> result(4);
        start.arrive_and_wait();
        ASSERT_EQ(square_in_c(kA.data(), result.data()), TEMPER_SUCCESS) << temper_last_error();
        EXPECT_THAT(result, ElementsAre(7, 10, 15, 22));
      });
    }
  });
}

TEST(Process, AMachineWithoutDevicesSaysWhatToInstall) {
  in_fresh_process([] {
    const TemporaryFolder no_drivers;
    impl::set_environment_variable("OCL_ICD_VENDORS", no_drivers.path());
    impl::set_environment_variable("OCL_ICD_FILENAMES", "");
    impl::set_environment_variable("CUDA_VISIBLE_DEVICES", "-1");
    EXPECT_TRUE(devices().empty());
    EXPECT_TRUE(throws(TEMPER_NO_DEVICE, "install", [] { Queue(); }));
  });
}

}  // namespace
}  // namespace temper::testing
