#include "cli/support/workload_flags.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/error.hpp"
#include "support/setup.hpp"

namespace temper::impl::cli {
namespace {

std::vector<std::string> rows_of(const WorkloadFlags& flags) {
  std::vector<std::string> names;
  for (const WorkloadRow& call : flags.workload(testing::described_nvidia_gpu(90), SIZE_MAX))
    names.push_back(to_string(call));
  return names;
}

TEST(WorkloadFlags, GiveEachQuantizedTypeASpreadOfDistinctProducts) {
  for (const std::string type : {"e4m3", "e5m2", "q8_0", "q4_0", "q4_k", "mxfp4"}) {
    WorkloadFlags flags;
    flags.problem.type = type;
    const std::vector<std::string> rows = rows_of(flags);
    EXPECT_GT(rows.size(), 10U) << type;
    EXPECT_THAT(rows, ::testing::Each(::testing::StartsWith("gemm " + type)));
    EXPECT_EQ(std::set(rows.begin(), rows.end()).size(), rows.size()) << type;
  }
}

TEST(WorkloadFlags, NameBlocksAsTheyAreMultiplied) {
  WorkloadFlags flags;
  flags.problem.type = "f32,q4_0";
  flags.problem.m = flags.problem.n = flags.problem.k = 64;
  EXPECT_THAT(rows_of(flags),
              ::testing::ElementsAre("gemm f32 NN 64x64x64", "gemm q4_0>bf16 TN 64x64x64"));
  flags.problem.trans_a = "N";
  EXPECT_THROW(rows_of(flags), Error);
}

TEST(WorkloadFlags, NeverRoundTheSizesThatWereGiven) {
  WorkloadFlags flags;
  flags.problem.type = "q4_0";
  flags.problem.m = flags.problem.n = flags.problem.k = 48;
  EXPECT_THROW(rows_of(flags), Error);
}

}  // namespace
}  // namespace temper::impl::cli
