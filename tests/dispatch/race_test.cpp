#include "dispatch/race.hpp"

#include <gmock/gmock.h>

#include "dispatch/choose.hpp"
#include "support/checks.hpp"
#include "support/product.hpp"
#include "support/records.hpp"
#include "support/setup.hpp"

namespace temper::impl {
namespace {

TEST(Race, StoresFiveCandidatesOncePerSizeClassAndLeavesTheCallersDataAlone) {
  const testing::TemporaryFolder folder;
  const auto database = std::make_shared<Database>(Database::Sources{folder.path()});
  Queue queue(testing::test_device(), database);
  const auto records = [&] { return records_of(*database, queue.target().device, "gemm"); };
  const size_t shipped = records().size();

  const testing::TestProduct product(queue, {.m = 64, .n = 64, .k = 64});
  race_if_new(product.problem(), queue);
  EXPECT_TRUE(product.is_untouched());
  std::vector<Record> raced = records();
  std::erase_if(raced, [](const Record& record) { return record.method != "race"; });
  ASSERT_EQ(raced.size(), 5);
  // By its time, since two may tie.
  const Config chosen = choose(product.problem(), queue.target(), *database).winner.config;
  const auto winner = std::ranges::find(raced, chosen, &Record::config);
  ASSERT_NE(winner, raced.end());
  EXPECT_EQ(winner->seconds, std::ranges::min(raced, {}, &Record::seconds).seconds);

  race_if_new(problem_of(Shape{.m = 96, .n = 80, .k = 64}), queue);
  EXPECT_EQ(records().size(), shipped + 5);
}

}  // namespace
}  // namespace temper::impl
