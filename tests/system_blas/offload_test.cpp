// Where calls go.

#include <sys/wait.h>
#include <unistd.h>
#include <temper/temper.hpp>

#include <barrier>
#include <filesystem>
#include <thread>

#include "os/files.hpp"
#include "support/checks.hpp"
#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

constexpr Multiplication kSmall = {9, 9, 9};

/// Empty means the machine's.
Variables with_host(const std::string& offload, const std::string& host = "") {
  return {{"TEMPER_OFFLOAD", offload}, {"TEMPER_HOST_BLAS", host}};
}

void expect_products_on_device(const Variables& variables, int count) {
  in_process_with(variables, [&] {
    EXPECT_TRUE(kSmall.is_right());
    EXPECT_EQ(spy().products, count);
  });
}

void expect_exit(const Variables& variables, const std::function<void()>& body, int status,
                 const char* message) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((set_variables(variables), body(), std::exit(0)), ::testing::ExitedWithCode(status),
              message);
}

void multiply() {
  if (!kSmall.is_right()) std::exit(2);
}

int status_of_child(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    std::exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(Offload, AlwaysUsesTheDeviceAndNeverDoesNot) {
  expect_products_on_device(with_host(" Always"), 1);
  expect_products_on_device(with_host("never"), 0);
}

TEST(Offload, AProgramOfSmallCallsOpensNoDevice) {
  in_process_with(with_host("auto"), [] {
    for (int size = 1; size <= 256; size *= 2)
      EXPECT_TRUE((Multiplication{size, size, size}.is_right()));
    std::vector<float> x(1 << 22, 1);
    cblas_saxpy(1 << 22, 1, x.data(), 1, x.data(), 1);
    EXPECT_EQ(x.back(), 2);
    EXPECT_EQ(spy().queues, 0);
  });
}

TEST(Offload, WithNoOtherBlasAllRunsOnTheDevice) {
  expect_products_on_device(with_host("auto", "none"), 1);
}

TEST(Offload, WithNoDeviceAllRunsOnTheHost) {
  Variables variables = with_host("always");
  variables["TEMPER_DEVICE"] = "absent";
  expect_exit(variables, multiply, 0, "cblas_sgemm goes to the host BLAS: no device matches");
}

TEST(Offload, WithNeitherTheProcessIsToldWhatToInstall) {
  expect_exit({{"TEMPER_DEVICE", "absent"}}, multiply, 1,
              "no device matches.*apt install libopenblas0");
  expect_exit({{"TEMPER_OFFLOAD", "never"}}, multiply, 1, "is never.*apt install libopenblas0");
}

TEST(Offload, WithoutFp64OnlyDoublesRunOnTheHost) {
  const auto add_doubles = [] {
    spy().hides_fp64 = true;
    double y = 1;
    cblas_daxpy(1, 2, std::array{3.0}.data(), 1, &y, 1);
    return y;
  };
  in_process_with(with_host("always"), [&] {
    EXPECT_EQ(add_doubles(), 7);
    EXPECT_EQ(spy().reads, 0);
    EXPECT_TRUE(kSmall.is_right());
    EXPECT_EQ(spy().products, 1);
  });
  expect_exit({}, add_doubles, 1, "cblas_daxpy: .* has no double precision");
}

TEST(Offload, AForkedChildUsesTheHost) {
  in_process_with(with_host("always"), [] {
    EXPECT_TRUE(kSmall.is_right());
    EXPECT_EQ(status_of_child([] { std::exit(kSmall.is_right() ? 10 + spy().products : 2); }), 11);
    EXPECT_TRUE(kSmall.is_right());
    EXPECT_EQ(spy().products, 2);
  });
}

TEST(Offload, WithNoOtherBlasAChildCanUseOnlyADeviceOfItsOwn) {
  in_process_with({}, [] {
    EXPECT_EQ(status_of_child(multiply), 0);
    EXPECT_TRUE(kSmall.is_right());
    EXPECT_EQ(status_of_child(multiply), 1);
  });
}

TEST(Offload, AnExitHandlerUsesTheHost) {
  const auto leave_a_handler = [] {
    multiply();
    std::atexit([] { _exit(kSmall.is_right() ? 10 + spy().products : 2); });
  };
  expect_exit(with_host("always"), leave_a_handler, 11, "");
}

TEST(Offload, EightThreadsMayMakeTheFirstCallTogether) {
  for (const char* offload : {"always", "auto"}) {
    in_process_with(with_host(offload), [] {
      std::barrier start(8);
      std::vector<std::jthread> threads(8);
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          start.arrive_and_wait();
          for (int turn = 0; turn < 20; ++turn) EXPECT_TRUE(kSmall.is_right());
        });
      }
    });
  }
}

TEST(Offload, AnUnknownModeIsAWarning) {
  expect_exit(with_host("sometimes"), multiply, 0, "TEMPER_OFFLOAD is 'sometimes'");
}

TEST(HostBlas, TheNamedOneIsUsed) {
  Variables variables = with_host("auto", kReferenceBlas);
  variables["TEMPER_LOG"] = "debug";
  expect_exit(variables, multiply, 0, "the host BLAS is .*/blas/libblas");
}

TEST(HostBlas, OneThatCannotServeIsPassedOver) {
  expect_exit(with_host("auto", "/absent.so"), multiply, 0, "ignoring TEMPER_HOST_BLAS: /absent");
  expect_exit(with_host("auto", "libm.so.6"), multiply, 0, "libm.so.6 is no BLAS");
  expect_exit(with_host("auto", "libilp64_blas.so"), multiply, 0,
              "is no BLAS with 32-bit integers");
  expect_exit(with_host("auto", "libblas.so.3"), multiply, 0, "is Temper's own");
}

TEST(Report, EachProcessAddsItsOwnCalls) {
  in_process_with(with_host("always"), [] {
    const TemporaryFolder folder;
    const std::string path = folder.path() + "/report";
    set_variables({{"TEMPER_REPORT", path}});
    multiply();
    EXPECT_EQ(status_of_child([] { multiply(), multiply(); }), 0);
    EXPECT_EQ(impl::read_file(path), "cblas_sgemm host 2\n");
  });
}

/// The ids of PoCL's two threaded devices, beside one of another name. Selects their name.
std::vector<std::string> twin_devices() {
  set_variables({{"POCL_DEVICES", "basic pthread pthread"}});
  std::map<std::string, std::vector<std::string>> ids;
  for (const DeviceInfo& device : devices()) {
    if (device.type == TEMPER_CPU) ids[device.name].emplace_back(device.id);
  }
  for (const auto& [name, twins] : ids) {
    if (twins.size() != 2) continue;
    set_variables({{"TEMPER_DEVICE", name}});
    return twins;
  }
  return {};
}

TEST(Ranks, TakeTurnsAmongTheDevices) {
  // Listing the devices here would start PoCL before it is told to make twins.
  if (!std::filesystem::exists("/etc/OpenCL/vendors/pocl.icd")) GTEST_SKIP() << "needs PoCL";
  const auto expect_twin = [](const Variables& variables, size_t index,
                              bool names_the_first = false) {
    in_process_with(variables, [&] {
      const std::vector<std::string> twins = twin_devices();
      ASSERT_EQ(twins.size(), 2);
      if (names_the_first) set_variables({{"TEMPER_DEVICE", twins[0]}});
      EXPECT_TRUE(kSmall.is_right());
      EXPECT_EQ(spy().device_id, twins[index]);
    });
  };
  expect_twin({{"OMPI_COMM_WORLD_LOCAL_RANK", "1"}, {"SLURM_LOCALID", "0"}}, 1);
  expect_twin({{"MPI_LOCALRANKID", "3"}}, 1);
  expect_twin({{"SLURM_LOCALID", "1"}}, 1);
  expect_twin({{"SLURM_LOCALID", "2"}}, 0);
  expect_twin({{"SLURM_LOCALID", "1"}}, 0, true);
}

}  // namespace
}  // namespace temper::testing
