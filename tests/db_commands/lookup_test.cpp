// `temper db lookup` for kernels that are not Temper's.

#include <fmt/core.h>
#include <sys/wait.h>

#include "database/fixture.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

using testing::HasSubstr;

class DbLookup : public ScratchDatabase {
 protected:
  /// Makes `best` the faster of two tiles for the task.
  void tune(const Task& task, int64_t best) const {
    store(gpu("X"), {timed(best, 1, task), timed(1, 2, task)});
  }

  /// Expects the exit status, and returns all that is printed.
  std::string look_up(const std::string& arguments, int status) const {
    const std::string line = fmt::format(
        "cd '{}' && TEMPER_CACHE_DIR=cache '{}' db lookup --db db --name X {} >out 2>&1", root,
        TEMPER_COMMAND, arguments);
    const int result = std::system(line.c_str());
    std::string printed = read_file(root + "/out");
    EXPECT_EQ(WEXITSTATUS(result), status) << arguments << "\n" << printed;
    return printed;
  }

  int64_t best_tile(const std::string& arguments, const std::string& kernel = "blur") const {
    const JsonDocument answer(look_up("--json --kernel " + kernel + " " + arguments, 0));
    return answer.root()["candidates"].items().at(0)["parameters"]["tile"].integer();
  }
};

Task image(int64_t width, int64_t height, const std::string& variant = "") {
  return {"blur", "rgba8", "rgba8", "default", variant, {{"width", width}, {"height", height}}};
}

TEST_F(DbLookup, AKernelsOwnExtentsAndVariantChooseTheRecord) {
  tune(image(64, 4096, "clamp"), 8);
  tune(image(4096, 64, "clamp"), 16);
  tune(image(4096, 64, "wrap"), 32);
  EXPECT_EQ(best_tile("--type rgba8 --extent width=64 --extent height=4096"), 8);
  EXPECT_EQ(best_tile("--type rgba8 --extent height=4000"), 8);
  EXPECT_EQ(best_tile("--type rgba8 --extent width=4096 height=64 --variant clamp"), 16);
  EXPECT_EQ(best_tile("--type rgba8 --extent width=4096 height=64 --variant wrap"), 32);
}

TEST_F(DbLookup, TypesAndModesAreTheKernelsOwnWords) {
  tune({"blur", "u8", "u32"}, 2);
  tune({"blur", "u8", "u8", "fast"}, 3);
  tune({"blur", "u8", "f32", "fast"}, 4);
  tune({"blur", "i8", "i8"}, 5);
  tune({"blur", "F16", "F16"}, 6);
  tune({"blur", "f64", "f64"}, 7);
  tune({"gemm", "fp8", "fp8", "default", "", {{"m", 64}}}, 8);
  EXPECT_EQ(best_tile("--type u8"), 2);
  EXPECT_EQ(best_tile("--type u8 --mode fast"), 3);
  EXPECT_EQ(best_tile("--type u8 --mode fast --out-type f32"), 4);
  EXPECT_EQ(best_tile("--type i8"), 5);
  EXPECT_EQ(best_tile("--type F16"), 6);
  EXPECT_EQ(best_tile("--type F64"), 7);
  EXPECT_EQ(best_tile("--type fp8 -m 64 -n 64 -k 64", "gemm"), 8);
}

TEST_F(DbLookup, AMistakeIsAnsweredWithWhatTheRecordsHave) {
  tune(image(64, 64), 8);
  EXPECT_THAT(look_up("--kernel blur", 1), HasSubstr("records of blur rgba8"));
  EXPECT_THAT(look_up("--kernel blur --type rgb8", 2), HasSubstr("they have rgba8"));
  const std::string typed = "--kernel blur --type rgba8 ";
  EXPECT_THAT(look_up(typed + "--extent widht=64", 2), HasSubstr("they have height, width"));
  EXPECT_THAT(look_up(typed + "--extent width=6x", 2), HasSubstr("such as width=1920"));
  EXPECT_THAT(look_up(typed + "--extent width=-1", 2), HasSubstr("negative"));
  EXPECT_THAT(look_up(typed + "--extent width=1 width=2", 2), HasSubstr("twice"));
  EXPECT_THAT(look_up(typed + "--variant NT --trans-a T", 2), HasSubstr("not both"));
}

}  // namespace
}  // namespace temper::impl
