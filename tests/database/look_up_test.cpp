#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "database/fixture.hpp"
#include "database/rank/look_up.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

using testing::ElementsAre;
using testing::Pair;

class LookUp : public ScratchDatabase {
 protected:
  static std::pair<std::string_view, int64_t> first(const Answer& answer) {
    return {name_of(answer.candidates.at(0).level), tiles_of(answer).at(0)};
  }

  /// Tiles 1 to 40, of which `best` takes one second and each step away a tenth more.
  static std::vector<Record> sweep(int64_t best, double scale = 1) {
    std::vector<Record> records;
    for (int64_t size = 1; size <= 40; ++size) {
      records.push_back(
          timed(size, scale * (1 + 0.1 * static_cast<double>(std::abs(size - best)))));
    }
    return records;
  }

  /// Larger tiles are faster for each element, but the last one is paid for in full.
  Answer ask_with_model(const DeviceInfo& device, const Task& task) const {
    const auto cost = [](const Config& config, const Task& of,
                         const DeviceInfo& on) -> std::optional<double> {
      const int64_t size = config.parameters.at("tile");
      if (size > on.limits.max_work_group) return std::nullopt;
      return static_cast<double>(ceil_div(of.extents.at("m"), size) * (size + 4));
    };
    return open().look_up({.task = task, .device = device, .cost = cost, .starting_points = [] {
                             return std::vector{tile(4), tile(16), tile(512)};
                           }});
  }

  DeviceInfo a4000 = nvidia("NVIDIA RTX A4000", "8.6");
  DeviceInfo a6000 = nvidia("NVIDIA RTX A6000", "8.6");
  DeviceInfo rtx3060 = nvidia("NVIDIA GeForce RTX 3060", "8.6");
  DeviceInfo rtx3090 = nvidia("NVIDIA GeForce RTX 3090", "8.6");
  DeviceInfo radeon = gpu("AMD Radeon RX 7900 XTX");
  DeviceInfo mali = gpu("Mali-G78");
};

TEST_F(LookUp, TheMostSpecificLevelAnswersAndWiderOnesFillTheList) {
  const DeviceInfo cpu = {.strings = {.name = "AMD EPYC 7763", .type = DeviceType::cpu}};
  const std::pair<DeviceInfo, std::string_view> ever_closer[] = {
      {cpu, "global"},
      {radeon, "type"},
      {gpu("NVIDIA X"), "vendor"},
      {nvidia("Tesla T4", "7.5"), "neighbour"},
      {a6000, "architecture"},
      {a4000, "device"}};
  int64_t size = 0;
  for (const auto& [device, level] : ever_closer) {
    store(device, {timed(++size, 1)});
    EXPECT_THAT(first(ask(a4000)), Pair(level, size));
  }
  EXPECT_THAT(tiles_of(ask(a4000)), ElementsAre(6, 5, 4, 3, 2, 1));

  Database database = open();
  Query query = {.task = task_of(1024), .device = a4000, .narrowest = Level::neighbour};
  EXPECT_THAT(first(database.look_up(query)), Pair("neighbour", 4));
}

TEST_F(LookUp, TheNeighbourIsTheNearestArchitectureAndATieGoesToTheOlder) {
  for (const int64_t capability : {37, 52, 70, 80, 86, 90, 120}) {
    store(nvidia("X", fmt::format("{}.{}", capability / 10, capability % 10)),
          {timed(capability, 1)});
  }
  for (const auto& [asked, nearest] :
       {std::pair{"8.7", 86}, {"5.0", 52}, {"8.9", 86}, {"7.5", 70}, {"8.3", 80}, {"13.0", 120}}) {
    EXPECT_THAT(first(ask(nvidia("Y", asked))), Pair("neighbour", nearest)) << asked;
  }
}

TEST_F(LookUp, TheSameRuntimeBeatsAnother) {
  const DeviceInfo through_opencl = nvidia("RTX A4000", "8.6", "NVIDIA CUDA");
  store(through_opencl, {timed(8, 1), timed(16, 2)});
  EXPECT_THAT(first(ask(a4000)), Pair("device", 8));
  store(a4000, {timed(8, 2), timed(16, 1.9)});
  EXPECT_THAT(first(ask(a4000)), Pair("device", 16));
  EXPECT_THAT(first(ask(through_opencl)), Pair("device", 8));
  EXPECT_THAT(first(ask(a6000)), Pair("architecture", 16));
}

TEST_F(LookUp, ACloseRelativeUnderThisRuntimeBeatsThisDeviceUnderAnother) {
  const DeviceInfo through_opencl = nvidia("RTX A4000", "8.6", "NVIDIA CUDA");
  store(a4000, {timed(4, 1), timed(16, 3)});
  store(nvidia("NVIDIA A100", "8.0", "NVIDIA CUDA"), {timed(32, 1)});
  EXPECT_THAT(first(ask(through_opencl)), Pair("device", 4));
  store(nvidia("RTX A6000", "8.6", "NVIDIA CUDA"), {timed(4, 9), timed(16, 1)});
  EXPECT_THAT(first(ask(through_opencl)), Pair("architecture", 16));
  EXPECT_THAT(first(ask(a4000)), Pair("device", 4));
  EXPECT_THAT(ask_with_model(through_opencl, task_of(5000)).candidates.at(0).origin,
              testing::HasSubstr("of SM8.6"));
}

TEST_F(LookUp, ShippedRecordsOfThisRuntimeBeatTheUsersOfAnother) {
  const IdentityRules rules("");
  const auto indexed = [&](bool shipped, const DeviceInfo& device, const Record& record) {
    const auto load = [&] { return LoadedFile{make_record_file(device, {&record, 1})}; };
    return IndexedFile::open({"file", shipped, "", load}, rules);
  };
  const IndexedFiles files = {
      indexed(true, a4000, timed(8, 1)),
      indexed(false, nvidia("RTX A4000", "8.6", "NVIDIA CUDA"), timed(16, 1))};
  for (const DeviceInfo& device : {a4000, a6000, nvidia("NVIDIA A100", "8.0")}) {
    const Query query = {.task = task_of(1000), .device = device};
    Evidence evidence(query, files);
    EXPECT_THAT(tiles_of(look_up(evidence, rules.identify(device.strings), {})),
                ElementsAre(8, 16));
  }
}

TEST_F(LookUp, ATrialOrTwoOutrankNoTunedProblemButTheirFailuresCount) {
  store(a4000, {timed(39, 1), failed(10, Failure::launch)});
  EXPECT_THAT(first(ask(a4000)), Pair("device", 39)) << "the kernel may have no more configs";
  store(a6000, sweep(10));
  EXPECT_THAT(first(ask(a4000)), Pair("architecture", testing::AnyOf(9, 11)));
  store(a4000,
        {timed(1, 1, task_of(2048)), timed(2, 2, task_of(2048)), timed(3, 3, task_of(2048))});
  store(a4000, {timed(39, 0.5)});
  EXPECT_THAT(first(ask(a4000)), Pair("device", 1));
  store(a4000, {timed(40, 2)});
  EXPECT_THAT(first(ask(a4000)), Pair("device", 39));
}

TEST_F(LookUp, ATrialOrTwoAreOnlyAnEstimateForAKernelWithMoreConfigs) {
  store(a4000, {timed(8, 1), timed(16, 2)});
  Query query = {.task = task_of(1024), .device = a4000, .config_count = 3};
  EXPECT_THAT(first(open().look_up(query)), Pair("estimate", 8));
  query.config_count = 2;
  EXPECT_THAT(first(open().look_up(query)), Pair("device", 8));
}

TEST_F(LookUp, TheUsersRecordsBeatShippedOnes) {
  const IdentityRules rules("");
  const auto indexed = [&](bool shipped, const std::vector<Record>& records) {
    const auto load = [&] { return LoadedFile{make_record_file(a4000, records)}; };
    return IndexedFile::open({"file", shipped, "", load}, rules);
  };
  const IndexedFiles files = {indexed(true, {timed(8, 1), timed(16, 9), timed(4, 3)}),
                              indexed(false, {timed(8, 5), timed(16, 4.9), timed(4, 6)})};
  for (const DeviceInfo& device : {a4000, a6000}) {
    const Query query = {.task = task_of(1024), .device = device};
    Evidence evidence(query, files);
    EXPECT_THAT(tiles_of(look_up(evidence, rules.identify(device.strings), {})),
                ElementsAre(16, 8, 4));
  }
}

TEST_F(LookUp, TypesModesAndVariantsKeepApart) {
  Task task = task_of(1024);
  task.variant = "NN";
  store(a4000, {timed(8, 1, task)});
  for (const auto member :
       {&Task::kernel, &Task::type, &Task::out_type, &Task::mode, &Task::variant}) {
    Task other = task;
    other.*member = "other";
    EXPECT_TRUE(ask(a4000, other).candidates.empty());
  }
}

TEST_F(LookUp, TheChoiceFollowsSizeBetweenAndBeyondTheTunedOnes) {
  store(a4000, {timed(8, 1, task_of(128)), timed(64, 2, task_of(128)), timed(8, 2), timed(64, 1)});
  EXPECT_THAT(first(ask(a4000, task_of(300))), Pair("device", 8));
  EXPECT_THAT(first(ask(a4000, task_of(450))), Pair("device", 64));
  EXPECT_THAT(first(ask(a4000, task_of(4096))), Pair("device", 64));
  EXPECT_THAT(first(ask(a4000, task_of(4097))), Pair("estimate", 64));
  EXPECT_THAT(first(ask(a4000, task_of(2))), Pair("estimate", 8));

  const Query saturated = {.task = task_of(1 << 20), .device = a4000, .saturation = {{"m", 2048}}};
  EXPECT_THAT(first(open().look_up(saturated)), Pair("device", 64));
}

TEST_F(LookUp, TheChoiceFollowsAlignment) {
  Task aligned = task_of(1024);
  aligned.alignment = 16;
  Task odd = task_of(1023);
  odd.alignment = 4;
  store(a4000, {timed(8, 2, aligned), timed(64, 1, aligned), timed(8, 1, odd), timed(64, 2, odd)});
  aligned.alignment = 4;
  EXPECT_THAT(first(ask(a4000, aligned)), Pair("device", 8));
}

TEST_F(LookUp, AQueryWithoutSizesDrawsOnAllSizes) {
  store(a4000, {timed(1, 1, task_of(8)), timed(2, 1.1, task_of(8)), timed(3, 9, task_of(8)),
                timed(1, 900), timed(2, 110), timed(3, 100)});
  EXPECT_THAT(first(ask(a4000, {.kernel = "blur"})), Pair("device", 2));
}

TEST_F(LookUp, ASkinnyShapeNeverDecidesALargeSquare) {
  store(a4000, {timed(4, 1, task_of(8)), timed(16, 5, task_of(8))});
  EXPECT_THAT(first(ask_with_model(a4000, task_of(8192))), Pair("estimate", 16));
  store(a6000, {timed(32, 1, task_of(8192))});
  EXPECT_THAT(first(ask_with_model(a4000, task_of(8192))), Pair("architecture", 32));
}

TEST_F(LookUp, TileWasteCorrectsANearbySizeButNeverAMeasuredOne) {
  store(a4000, {timed(128, 1, task_of(128)), timed(32, 1.1, task_of(128)),
                timed(128, 1, task_of(4097)), timed(32, 1.001, task_of(4097))});
  EXPECT_THAT(first(ask_with_model(a4000, task_of(256))), Pair("device", 128));
  EXPECT_THAT(first(ask_with_model(a4000, task_of(130))), Pair("device", 32));
  EXPECT_THAT(first(ask_with_model(a4000, task_of(4097))), Pair("device", 128));
}

TEST_F(LookUp, TheModelsOwnPickWinsBetweenSizesOnlyIfFarAheadAndIsCalledAnEstimate) {
  store(a4000, {timed(128, 1, task_of(128))});
  const Answer answer = ask_with_model(a4000, task_of(130));
  EXPECT_THAT(first(answer), Pair("estimate", 16));
  EXPECT_EQ(answer.candidates.at(1).level, Level::device);
  EXPECT_THAT(first(ask_with_model(a4000, task_of(200))), Pair("device", 128));
  store(a4000, {timed(128, 1, task_of(130))});
  EXPECT_THAT(first(ask_with_model(a4000, task_of(130))), Pair("device", 128));
}

TEST_F(LookUp, AnEstimateLearnsWhereTheModelErrs) {
  store(a4000, {timed(4, 1), timed(16, 3), timed(64, 4)});
  EXPECT_THAT(first(ask_with_model(a4000, task_of(5000))), Pair("estimate", 4));
}

TEST_F(LookUp, OneVendorsRecordsDoNotReachAnothersDevice) {
  store(a4000, {timed(128, 1)});
  const Answer answer = ask_with_model(mali, task_of(1024));
  EXPECT_THAT(tiles_of(answer), ElementsAre(16, 4));
  EXPECT_EQ(answer.candidates.at(0).level, Level::estimate);
  store(radeon, {timed(128, 1)});
  EXPECT_THAT(first(ask_with_model(mali, task_of(1024))), Pair("type", 128));
}

TEST_F(LookUp, AConfigThatCannotRunIsPassedOverAndReported) {
  store(a4000, {timed(1024, 1), timed(64, 2)});
  const Answer answer = ask_with_model(a4000, task_of(1024));
  EXPECT_THAT(first(answer), Pair("device", 64));
  EXPECT_EQ(answer.refused.at(0).config, tile(1024));
}

TEST_F(LookUp, AnOlderKernelVersionGivesOnlyStartingPoints) {
  store(a4000, {timed(8, 1), timed(16, 2)});
  const Query query = {.task = task_of(1024), .device = a4000, .versions = {{"blur", 2}}};
  EXPECT_THAT(first(open().look_up(query)), Pair("estimate", 8));
  Record newer = timed(16, 5);
  newer.version = 2;
  store(a4000, {newer});
  EXPECT_THAT(first(open().look_up(query)), Pair("device", 16));
}

TEST_F(LookUp, AFastCardDoesNotOutvoteASlowOne) {
  store(a6000, {timed(1, 1), timed(2, 3)});
  store(rtx3060, {timed(1, 1100), timed(2, 1000)});
  EXPECT_THAT(first(ask(a4000)), Pair("architecture", 1));
}

TEST_F(LookUp, FurtherCandidatesComplementTheDefault) {
  store(a6000, {timed(1, 1), timed(2, 1.01), timed(3, 9)});
  store(rtx3090, {timed(1, 1), timed(2, 1.01), timed(3, 9)});
  store(rtx3060, {timed(1, 2), timed(2, 2), timed(3, 1)});
  EXPECT_THAT(tiles_of(ask(a4000)), ElementsAre(1, 3, 2));
}

TEST_F(LookUp, AConfigThatFailedOnAMemberIsNotTheDefault) {
  store(a6000, {timed(1, 1), timed(2, 5)});
  store(rtx3090, {timed(1, 1), timed(2, 5)});
  store(rtx3060, {failed(1, Failure::launch), timed(2, 5)});
  EXPECT_THAT(tiles_of(ask(a4000)), ElementsAre(2));
  EXPECT_THAT(first(ask(a6000)), Pair("device", 1));
}

TEST_F(LookUp, AWrongAnswerRulesAConfigOutAtEverySize) {
  store(a4000, {timed(16, 1), timed(8, 2), timed(4, 3), failed(8, Failure::hang, task_of(1000)),
                failed(16, Failure::wrong_answer, task_of(3))});
  EXPECT_THAT(tiles_of(ask(a4000)), ElementsAre(8, 4));
  EXPECT_THAT(tiles_of(ask(a4000, task_of(1001))), ElementsAre(4));
  EXPECT_THAT(tiles_of(ask_with_model(a4000, task_of(1 << 20))),
              testing::Not(testing::Contains(16)));
}

TEST_F(LookUp, APartialSubmissionMovesNoDefault) {
  store(a6000, sweep(10));
  store(nvidia("NVIDIA A30", "8.0"), {timed(38, 3), timed(39, 2), timed(40, 1)});
  store(rtx3060, {timed(38, 3), timed(39, 2), timed(40, 1)});
  EXPECT_THAT(first(ask(a4000)), Pair("architecture", 10));
  EXPECT_THAT(first(ask(nvidia("NVIDIA A100", "8.0"))), Pair("neighbour", 10));
}

TEST_F(LookUp, AnImpossibleTimeMovesNoDefault) {
  std::vector<Record> records = sweep(10);
  records.back().seconds /= 100;
  store(a6000, records);
  EXPECT_THAT(first(ask(a6000)), Pair("device", 10));
  EXPECT_THAT(first(ask(a4000)), Pair("architecture", 10));
}

TEST_F(LookUp, ADeviceSubmittedManyTimesHasOneSay) {
  store(a6000, sweep(10));
  store(rtx3090, sweep(10, 3));
  for (const char* name : {"GeForce RTX 3060", "NVIDIA GeForce RTX 3060", "geforce  rtx 3060 "}) {
    store(nvidia(name, "8.6"), sweep(30));
  }
  EXPECT_THAT(first(ask(a4000)), Pair("architecture", 10));
}

TEST_F(LookUp, OverridesComeFirstWhereTheirConditionsHold) {
  store(a4000, {timed(8, 1)});
  publish_file(dir + "/overrides.json",
               R"({"format": "temper-overrides", "version": 1, "overrides": [
    {"kernel": "blur", "device": "a4000", "extents": {"m": [1, 1024]}, "parameters": {"tile": 999}},
    {"kernel": "blur", "device": "sm8.6", "type": "f64", "parameters": {"tile": 2}}]})",
               Durability::disposable);
  EXPECT_THAT(first(ask_with_model(a4000, task_of(1024))), Pair("override", 999));
  EXPECT_THAT(first(ask(a4000, task_of(1025))), Pair("device", 8));
  EXPECT_THAT(first(ask(a6000)), Pair("architecture", 8));

  Database database = open();
  const Query query = {.task = task_of(1024), .device = a4000};
  database.add_override({.kernel = "blur", .config = tile(3)});
  EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(3, 999, 8));
  database.clear_overrides("blur");
  EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(999, 8));
}

TEST_F(LookUp, AnOverrideMayNameItsKernelInEitherCase) {
  publish_file(dir + "/overrides.json",
               R"({"format": "temper-overrides", "version": 1, "overrides": [
    {"kernel": "BLUR", "parameters": {"tile": 999}}]})",
               Durability::disposable);
  const Answer answer = ask(a4000);
  ASSERT_THAT(first(answer), Pair("override", 999));
  EXPECT_EQ(answer.candidates[0].config.family, "blur");
}

TEST_F(LookUp, AMisspeltConditionIsNamedRatherThanIgnored) {
  publish_file(dir + "/overrides.json",
               R"({"format": "temper-overrides", "version": 1, "overrides": [
    {"kernel": "blur", "devcie": "a4000", "parameters": {"tile": 999}}]})",
               Durability::disposable);
  EXPECT_THAT(load_overrides(dir).problem, testing::HasSubstr("devcie"));
  EXPECT_TRUE(ask(a6000).candidates.empty());
}

}  // namespace
}  // namespace temper::impl
