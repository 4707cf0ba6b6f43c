#include <temper/tuning.hpp>

#include "api/fixture.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using tuning::Level;

class Tuning : public ::testing::Test {
 protected:
  TemporaryFolder folder;
  tuning::Database database{folder.path()};
  tuning::Task task = {.kernel = "blur", .extents = {{"width", 640}}};
  tuning::Config small = {.parameters = {{"tile", 8}}};
  tuning::Config large = {.parameters = {{"tile", 32}}};
};

TEST_F(Tuning, StoredTimesRankConfigsForAnotherReader) {
  EXPECT_TRUE(database.look_up(shared_queue(), task).empty());
  database.store(shared_queue(), task, small, 2e-3);
  database.store(shared_queue(), task, large, 1e-3);
  database.store(shared_queue(), task, {.parameters = {{"tile", 64}}}, tuning::Failure::launch);

  const auto found = tuning::Database(folder.path()).look_up(shared_queue(), task);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].config.parameters, large.parameters);
  EXPECT_EQ(found[0].config.family, "blur");
  EXPECT_EQ(found[0].level, Level::device);

  task.version = 2;
  EXPECT_EQ(database.look_up(shared_queue(), task).at(0).level, Level::estimate);
}

TEST_F(Tuning, AnOverrideComesFirstUntilItIsCleared) {
  database.store(shared_queue(), task, large, 1e-3);
  database.set_override(shared_queue(), {.kernel = "blur"}, small);
  database.set_override(shared_queue(), {.kernel = "blur", .type = "f64"}, large);
  const tuning::Candidate first = database.look_up(shared_queue(), task).at(0);
  EXPECT_EQ(first.level, Level::override);
  EXPECT_EQ(first.config.parameters, small.parameters);
  database.clear_overrides("blur");
  EXPECT_EQ(database.look_up(shared_queue(), task).at(0).level, Level::device);
}

TEST_F(Tuning, BadInputIsRejectedAndStoresNothing) {
  EXPECT_THROW(database.store(shared_queue(), task, small, -1.0), Error);
  EXPECT_THROW(database.store(shared_queue(), {.kernel = ""}, small, 1.0), Error);
  EXPECT_THROW(database.store(shared_queue(), task, {.parameters = {{"\xff", 1}}}, 1.0), Error);
  EXPECT_EQ(temper_database_look_up(nullptr, nullptr, nullptr, 1, nullptr),
            TEMPER_INVALID_ARGUMENT);
  EXPECT_TRUE(database.look_up(shared_queue(), task).empty());
}

}  // namespace
}  // namespace temper::testing
