
#include <cmath>
#include <thread>

#include "core/error.hpp"
#include "database/fixture.hpp"
#include "database/processes.hpp"
#include "os/files.hpp"
#include "support/records.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

DeviceInfo h200() { return nvidia("NVIDIA H200", "9.0"); }

class Storage : public ScratchDatabase {
 protected:
  static void write(const std::string& file, std::string_view text) {
    publish_file(file, text, Durability::disposable);
  }

  /// What a look-up prints on standard error.
  std::string warnings() const {
    testing::internal::CaptureStderr();
    ask(device);
    return testing::internal::GetCapturedStderr();
  }

  DeviceInfo device = h200();
  std::string path = dir + "/" + file_name_of(device);
};

TEST_F(Storage, RecordsComeBackAsStored) {
  const Task task = {"blur", "f16", "f32", "tf32", "NT", {{"m", 3}}, 16};
  const std::vector<Record> records = {
      {task, tile(8), 2, "580.1", "2026-01-02", "events", 1.234567890123e-5},
      {task, tile(4), 2, "580.1", "2026-01-03", "events", 0, Failure::hang, "7d85bd"}};
  store(device, records);
  EXPECT_EQ(records_of(open(), device, "blur"), records);
  EXPECT_TRUE(records_of(open(), device, "other").empty());
  EXPECT_TRUE(records_of(open(), nvidia("NVIDIA H200", "9.0", "NVIDIA CUDA"), "blur").empty());
}

TEST_F(Storage, AStoreServesTheNextLookUpAndChangesTheGeneration) {
  Database database = open();
  const Query query = {.task = task_of(1024), .device = device};
  EXPECT_TRUE(database.look_up(query).candidates.empty());
  const uint64_t before = database.generation();
  database.store(device, std::vector{timed(8, 1)});
  EXPECT_NE(database.generation(), before);
  EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(8));
}

TEST_F(Storage, ALaterRecordSupersedesAnEarlierOneAndBothAreKept) {
  store(device, {timed(8, 1), timed(16, 2), failed(32, Failure::hang)});
  store(device, {timed(8, 3), timed(32, 2.5)});
  EXPECT_THAT(tiles_of(ask(device)), ElementsAre(16, 32, 8));
  store(device, {timed(8, 1)});
  EXPECT_THAT(tiles_of(ask(device)), ElementsAre(8, 16, 32));
  EXPECT_EQ(records_of(open(), device, "blur").size(), 6);
}

TEST_F(Storage, AnInvalidRecordStoresNothing) {
  for (const double seconds : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
    EXPECT_THROW(store(device, {timed(8, 1), timed(16, seconds)}), Error);
  }
  EXPECT_TRUE(records_of(open(), device, "blur").empty());
}

TEST_F(Storage, KilledWritersLoseNothing) {
  constexpr int kWriters = 4;
  constexpr int kStores = 250;  // Enough that the journal is folded while others append.
  in_processes(kWriters, *this, [](const Scratch& scratch, int writer) {
    Database database = scratch.open();
    for (int i = 0; i < kStores; ++i) {
      database.store(h200(), std::vector{timed(writer * kStores + i, 1)});
    }
    end_abruptly();
  });
  EXPECT_TRUE(fs::exists(to_path(path)));
  EXPECT_EQ(records_of(open(), device, "blur").size(), kWriters * kStores);
}

TEST_F(Storage, ThreadsMayStoreAndLookUpTogether) {
  Database database = open();
  {
    std::vector<std::jthread> threads;
    for (int64_t size = 1; size <= 8; ++size) {
      threads.emplace_back([&, size] {
        database.store(device, std::vector{timed(size, 1)});
        EXPECT_THAT(tiles_of(database.look_up({.task = task_of(1024), .device = device})),
                    testing::Contains(size));
      });
    }
  }
  EXPECT_EQ(records_of(database, device, "blur").size(), 8);
}

TEST_F(Storage, AHalfWrittenLineSpoilsNoOtherAndIsKept) {
  store(device, {timed(8, 2)});
  write(path + "l", R"({"format": "temper-rec)");
  EXPECT_EQ(warnings(), "");
  store(device, {timed(16, 1)});
  EXPECT_THAT(tiles_of(ask(device)), ElementsAre(16, 8));
  EXPECT_EQ(std::ranges::count_if(fs::directory_iterator(to_path(dir)),
                                  [](const fs::path& file) {
                                    return file.extension().string().starts_with(".damaged");
                                  }),
            1);
}

TEST_F(Storage, AnUnusableFileIsNamedSkippedAndNeverOverwritten) {
  const std::pair<std::string, std::string> cases[] = {
      {"{\"format\": \"temper-records\", \"ver", "not JSON"},
      {"", "not JSON"},
      {"[1, 2]", "format"},
      {R"({"format": "temper-records", "version": 2})", "newer Temper"},
      {R"({"format": "temper-records", "version": 1, "device": 3})", "\"device\""},
      {std::string(100000, '['), "nests deeper"},
  };
  for (const auto& [text, cause] : cases) {
    fs::remove_all(to_path(dir));
    write(path, text);
    EXPECT_THAT(warnings(), testing::AllOf(HasSubstr(path), HasSubstr(cause)));
    store(device, {timed(8, 2)});
    store(device, {timed(16, 1)});
    EXPECT_THAT(tiles_of(ask(device)), ElementsAre(16, 8));
    EXPECT_EQ(read_file(path), text);
  }
}

TEST_F(Storage, AnOversizedFileIsSkippedUnread) {
  write(path, "");
  fs::resize_file(to_path(path), kMaxJsonBytes + 1);
  EXPECT_THAT(warnings(), HasSubstr("larger than"));
}

TEST_F(Storage, CpusOfOneNameAndTwoInstructionSetsHaveTwoFiles) {
  const DeviceStrings strings = {.name = "Intel Xeon Processor", .type = DeviceType::cpu};
  EXPECT_NE(file_name_of({.strings = strings, .limits = {.vector_bytes = 32}}),
            file_name_of({.strings = strings, .limits = {.vector_bytes = 64}}));
}

TEST_F(Storage, ADeviceNameNeverBecomesAPath) {
  const DeviceInfo odd = gpu("../../x/\x1b[2J\xff\n");
  store(odd, {timed(8, 1)});
  const std::string name = file_name_of(odd);
  EXPECT_EQ(name.substr(name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-")), ".json");
  EXPECT_EQ(ask(odd).candidates.at(0).level, Level::device);
}

TEST_F(Storage, AVersionOneFileLoadsAndKeepsItsUnknownFields) {
  const std::string original = read_file(SOURCE_DIR "/tests/database/version_1.json");
  write(path, original);
  const Task task = {"blur", "f16", "f32", "fast", "NT", {{"m", 1024}, {"n", 512}}, 16};
  EXPECT_THAT(tiles_of(ask(device, task)), ElementsAre(16, 8));
  EXPECT_EQ(records_of(open(), device, "blur").at(0),
            (Record{task, tile(16), 2, "580.95", "2026-01-02", "events", 0.00125}));

  store(device, {timed(8, 1)});
  const std::string rewritten = read_file(path);
  EXPECT_NE(rewritten, original);
  for (const char* field : {R"("owner": {"lab":["a",1]})", R"("serial": "X1")",
                            R"("power_watts": 700)", R"("registers": 64)", R"("celsius": 61.5)"}) {
    EXPECT_THAT(rewritten, HasSubstr(field));
  }
  EXPECT_EQ(to_json(parse_record_file(rewritten)), rewritten);
}

TEST_F(Storage, TheIndexIsDisposable) {
  store(device, {timed(8, 2), timed(16, 1)});
  ask(device);
  const std::string index = to_utf8(fs::directory_iterator(to_path(cache + "/index"))->path());
  const std::string whole = read_file(index);
  std::string flipped = whole;
  flipped[whole.size() - 12] ^= 0x40;
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
    write(index, damaged);
    EXPECT_THAT(tiles_of(ask(device)), ElementsAre(16, 8));
    EXPECT_EQ(read_file(index), whole);
  }

  for (const std::string& unusable : {std::string(), index + "/cache"}) {
    cache = unusable;
    EXPECT_THAT(tiles_of(ask(device)), ElementsAre(16, 8));
  }
}

TEST_F(Storage, WithoutAFolderLookUpWorksAndStoringSaysWhatToSet) {
  dir = cache = "";
  EXPECT_TRUE(ask(device).candidates.empty());
  EXPECT_THAT([&] { store(device, {timed(8, 1)}); },
              testing::ThrowsMessage<Error>(HasSubstr("TEMPER_DB_DIR")));
}

}  // namespace
}  // namespace temper::impl
