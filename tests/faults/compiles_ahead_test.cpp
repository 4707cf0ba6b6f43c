// Compiles in the background, with a stand-in for NVRTC that can be held up.

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <temper/tuning.hpp>
#include <thread>

#include "api/fixture.hpp"
#include "faults/drivers/ledger.hpp"
#include "faults/sweep.hpp"
#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

constexpr int64_t kSide = 1024;

struct Layer {
  void multiply(int64_t tokens) {
    gemm(queue, 1, row_major(weights, kSide, kSide), column_major(x, kSide, tokens), 0,
         column_major(y, kSide, tokens));
  }

  /// Whether the call ran.
  bool multiplies(int64_t tokens) try {
    multiply(tokens);
    return true;
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TEMPER_NOT_READY) << error.what();
    return false;
  }

  Queue queue{"cuda:0"};
  Buffer weights{queue, Type::bf16, kSide* kSide};
  Buffer x{queue, Type::bf16, 8 * kSide*kSide}, y{queue, Type::bf16, 8 * kSide*kSide};
};

/// While this lives, no compile ends.
class BusyCompiler {
 public:
  BusyCompiler() { const std::ofstream file(std::getenv("STAND_IN_BUSY_FILE")); }
  ~BusyCompiler() { std::filesystem::remove(std::getenv("STAND_IN_BUSY_FILE")); }
  BusyCompiler(BusyCompiler&&) = delete;
};

bool soon(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 60'000; ++tries) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

int64_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

int64_t cached_files() {
  using Files = std::filesystem::recursive_directory_iterator;
  return std::distance(Files(std::getenv("TEMPER_CACHE_DIR")), {});
}

void with_threads(const char* count, const std::function<void()>& body) {
  in_fresh_process([&] {
    const std::string hold = std::string(std::getenv("TEMPER_TEST_SCENE")) + "/hold";
    std::filesystem::remove(hold);
    setenv("STAND_IN_BUSY_FILE", hold.c_str(), 1);
    setenv("TEMPER_COMPILE_THREADS", count, 1);
    empty_disk_cache();
    body();
  });
}

TEST(CompilesAhead, ACallThatMustNotWaitLaunchesNothingUntilItsKernelsAreReady) {
  with_threads("0", [] {
    Layer layer;
    layer.queue.set_call_mode(CallMode::if_ready);
    {
      const BusyCompiler busy;
      EXPECT_FALSE(layer.multiplies(100));
      EXPECT_FALSE(layer.multiplies(100));
      EXPECT_EQ(layer.queue.launch_count(), 0);
    }
    EXPECT_TRUE(soon([&] { return layer.multiplies(100); }));
    const int64_t launches = layer.queue.launch_count();
    EXPECT_GT(launches, 0);
    layer.queue.set_call_mode(CallMode::prepares);
    EXPECT_TRUE(layer.multiplies(100));
    EXPECT_EQ(layer.queue.launch_count(), launches);
  });
}

TEST(CompilesAhead, TheSystemBlasUsesTheHostMeanwhile) {
  with_threads("0", [] {
    setenv("TEMPER_DEVICE", "cuda:0", 1);
    // The stand-in for CUDA runs no kernels, so only the host gets a product right.
    const auto is_right = [] {
      constexpr int kOrder = 1000;
      const std::vector<float> ones(size_t{kOrder} * kOrder, 1);
      std::vector<float> c(ones.size());
      cblas_sgemm(kRowMajor, kNoTrans, kNoTrans, kOrder, kOrder, kOrder, 1, ones.data(), kOrder,
                  ones.data(), kOrder, 0, c.data(), kOrder);
      return c.back() == kOrder;
    };
    {
      const BusyCompiler busy;
      ASSERT_TRUE(soon([&] { return !calls_made_by([&] { EXPECT_TRUE(is_right()); }).empty(); }));
      for (int call = 0; call < 3; ++call) EXPECT_TRUE(is_right());
    }
    EXPECT_TRUE(soon([&] { return !is_right(); }));
  });
}

TEST(CompilesAhead, OtherCountsOfColumnsNeedNoCompileAfterTheFirst) {
  with_threads("2", [] {
    Layer layer;
    const int64_t threads = thread_count();
    layer.multiply(100);
    ASSERT_TRUE(soon([&] { return thread_count() == threads; }));
    const BusyCompiler busy;
    layer.queue.set_call_mode(CallMode::if_ready);
    // Only their checks are left.
    for (const int64_t tokens : {1, 16, 33, 1024 + 512, 8000}) {
      EXPECT_TRUE(soon([&] { return layer.multiplies(tokens); })) << tokens;
    }
  });
}

TEST(CompilesAhead, NoneAreMadeWithoutThreadsForThem) {
  with_threads("0", [] {
    Layer layer;
    const int64_t threads = thread_count();
    layer.multiply(100);
    const int64_t files = cached_files();
    ASSERT_TRUE(soon([&] { return thread_count() == threads; }));
    EXPECT_EQ(cached_files(), files);
    const BusyCompiler busy;
    layer.queue.set_call_mode(CallMode::if_ready);
    EXPECT_FALSE(layer.multiplies(8000));
  });
}

TEST(CompilesAhead, TheyChangeNoLaunch) {
  with_threads("2", [] {
    const auto launches = [](bool awaits_compiles) {
      Layer layer;
      const int64_t threads = thread_count();
      std::vector<std::string> all;
      for (const int64_t tokens : {100, 1, 700, 5000}) {
        layer.multiply(tokens);
        if (awaits_compiles) soon([&] { return thread_count() <= threads; });
        ledger::take_launches();
        layer.multiply(tokens);
        std::ranges::copy(ledger::take_launches(), std::back_inserter(all));
      }
      return all;
    };
    const std::vector<std::string> while_compiling = launches(false);
    EXPECT_EQ(launches(true), while_compiling);
  });
}

TEST(CompilesAhead, NeitherAChildNorTheProcessWaitsForThemAtExit) {
  with_threads("2", [] {
    static auto& layer = *new Layer;
    static const auto& busy = *new BusyCompiler;
    std::ignore = &busy;
    layer.queue.set_call_mode(CallMode::if_ready);
    EXPECT_FALSE(layer.multiplies(100));
    alarm(30);  // Exit would otherwise wait for a minute.
    const pid_t child = fork();
    if (child == 0) {
      const tuning::Database database;
      database.look_up(layer.queue, {.kernel = "own"});
      std::exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    temper_prepare_exit();
  });
}

}  // namespace
}  // namespace temper::testing
