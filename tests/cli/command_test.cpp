// Runs the temper command as a user would.

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/support/spread.hpp"
#include "database/database.hpp"
#include "device/discovery.hpp"
#include "dispatch/task.hpp"
#include "os/files.hpp"
#include "support/checks.hpp"
#include "support/records.hpp"
#include "workload/workload.hpp"

namespace temper::impl {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

const std::string kSquare = " gemm -m 64 -n 64 -k 64 ";

/// `temper ARGUMENTS --json`, running in a folder whose `db` holds the user's records.
class Process {
 public:
  Process(const std::string& folder, const std::string& arguments,
          const std::string& variables = "")
      : output_(fmt::format("{}/output-{}.json", folder, static_cast<void*>(this))) {
    const auto temper = std::filesystem::read_symlink("/proc/self/exe").replace_filename("temper");
    const std::string command =
        fmt::format("cd '{}' && echo $$ && exec env TEMPER_DB_DIR=db {} '{}' {} --json 2>&1 >'{}'",
                    folder, variables, temper.string(), arguments, output_);
    errors_ = popen(command.c_str(), "r");
    pid_ = std::stoi(next_line().value());
  }
  ~Process() {
    if (errors_ != nullptr) finish(SIGKILL);
  }

  /// With TEMPER_LOG=debug, waits until the tuner has reported this many configs as stored.
  std::set<std::string> await_configs(size_t count) {
    std::set<std::string> configs;
    while (configs.size() < count) {
      const std::string line = next_line().value();
      if (const size_t at = line.find(" s (screening"); at != std::string::npos) {
        configs.insert(line.substr(line.find(") for ", at) + 6));
      }
    }
    return configs;
  }

  /// Sends the signal, if any, and returns the exit status once the workers have gone too: they
  /// share the pipe.
  int finish(int signal = 0) {
    if (signal != 0) kill(pid_, signal);
    while (const auto line = next_line()) messages += *line + "\n";
    int status = 0;
    rusage usage = {};
    wait4(pid_, &status, 0, &usage);
    peak_bytes = usage.ru_maxrss * kKiB;
    pclose(std::exchange(errors_, nullptr));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  json document() const { return json::parse(read_file(output_)); }

  std::string messages;
  int64_t peak_bytes = 0;

 private:
  std::optional<std::string> next_line() {
    std::string line;
    for (int c = std::fgetc(errors_); c != '\n'; c = std::fgetc(errors_)) {
      if (c == EOF) return std::nullopt;
      line += static_cast<char>(c);
    }
    return line;
  }

  std::string output_;
  std::FILE* errors_;
  pid_t pid_;
};

class CommandTest : public ::testing::Test {
 protected:
  json run(const std::string& arguments, const std::string& variables = "") {
    Process process(folder.path(), arguments, variables);
    EXPECT_EQ(process.finish(), 0) << process.messages;
    return process.document();
  }

  Process start_tuner() {
    return {folder.path(), "tune --budget 3000" + kSquare, "TEMPER_LOG=debug"};
  }

  std::set<std::string> stored_configs() const {
    std::set<std::string> configs;
    const Database database({.user_dir = folder.path() + "/db", .shipped = false});
    for (const Record& record : records_of(database, find_device({}), "gemm")) {
      configs.insert(to_string(record.config));
    }
    return configs;
  }

  testing::TemporaryFolder folder;
};

TEST_F(CommandTest, BenchChecksAndRecordsOtherRoutinesBesideTheirPeers) {
  publish_file(folder.path() + "/w.csv",
               "routine,m,n,k,trans_a\nAXPY,,5000,,\ngbmv,90,70,3,T\niamax,0,999,0,N\n",
               Durability::disposable);
  const json result = run("bench --workload w.csv", "TEMPER_RECORD=calls.csv");
  ASSERT_EQ(result["rows"].size(), 3);
  for (const json& row : result["rows"]) {
    EXPECT_GT(row["share_of_copy"], 0) << row;
    for (const auto& [name, peer] : row["peers"].items())
      EXPECT_NE(peer["failure"], "the result is wrong") << name;
  }
  std::vector<std::string> recorded;
  for (const WorkloadRow& call : read_workload(folder.path() + "/calls.csv"))
    recorded.push_back(to_string(call));
  EXPECT_THAT(recorded, IsSupersetOf({"axpy f32 5000", "gbmv f32 T 90x70x3", "iamax f32>i64 999"}));
}

TEST_F(CommandTest, ExplainListsThePartsOfASolve) {
  const json parts = run("explain trsm -m 256 -n 64 --name Mali-G78")["parts"];
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0]["family"], "trisolve");
  EXPECT_EQ(parts[0]["count"], 2);
  EXPECT_EQ(parts[1]["family"], "gemm_registers");
}

TEST_F(CommandTest, ExplainGivesTheSourceThatADriverWouldCompile) {
  const std::string problem = "explain" + kSquare + "--name Mali-G78";
  EXPECT_FALSE(run(problem)["launches"][0].contains("source"));
  const json launch = run(problem + " --source")["launches"][0];
  const std::string source = launch["source"];
  EXPECT_THAT(source,
              HasSubstr(fmt::format("#define GROUP_SIZE {}\n", launch["group_size"].get<int>())));
  EXPECT_THAT(source, HasSubstr("FUNCTION Value epilogue("));
  EXPECT_THAT(source, HasSubstr("KERNEL " + launch["kernel"].get<std::string>() + "("));
  EXPECT_THAT(source, ::testing::Not(HasSubstr("\n#include")));
}

TEST_F(CommandTest, ExplainAssumesWhatIsTypicalOfAnArchitectureAndSaysSo) {
  const std::string problem = "explain" + kSquare + "--name gfx1100";
  const json typical = run(problem);
  EXPECT_EQ(typical["device"]["limits"]["compute_units"], 48);
  EXPECT_EQ(typical["assumed"]["compute_units"], 48);
  EXPECT_EQ(typical["assumed"]["instructions"], "gfx11");

  const json given = run(problem + " --compute-units 16");
  EXPECT_EQ(given["device"]["limits"]["compute_units"], 16);
  EXPECT_FALSE(given["assumed"].contains("compute_units"));
  EXPECT_EQ(
      run("explain" + kSquare + "--platform CUDA --name A100")["assumed"]["compute_capability"],
      "8.0");
}

TEST_F(CommandTest, ContributeWritesAFileWithItsChecksAndNoneOfTheUsersOtherProblems) {
  const DeviceInfo& device = find_device({});
  const auto timed = [](const Problem& problem) {
    Record record = record_of(problem, safe_config(map_family()));
    record.seconds = 1;
    return record;
  };
  const Routine& axpy = find_routine("axpy");
  const std::array earlier = {timed(problem_of(axpy, cli::spread_of(axpy, device)[0])),
                              timed(problem_of(axpy, {.n = 4242}))};
  Database({.user_dir = folder.path() + "/db"}).store(device, earlier);

  // No trial fits the budget, so the machine's speed decides nothing.
  const json result = run("contribute mine.json axpy --type f32 --budget 1e-9");
  EXPECT_EQ(result["checked"], 1);
  EXPECT_EQ(result["right"], true);
  EXPECT_EQ(result["tuned"], false);
  const std::string text = read_file(folder.path() + "/mine.json");
  EXPECT_EQ(json::parse(text)["checks"]["faults"], json::array());
  const std::vector<Record> records = parse_record_file(text).records();
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].task, earlier[0].task);

  Process among_records(folder.path(), "contribute db/mine.json axpy");
  EXPECT_EQ(among_records.finish(), 2);
}

TEST_F(CommandTest, DevicesMarksTheDefault) {
  const json devices = run("devices")["devices"];
  const auto chosen =
      std::ranges::find_if(devices, [](const json& d) { return d.at("default") == true; });
  ASSERT_NE(chosen, devices.end());
  EXPECT_EQ(chosen->at("id"), find_device({}).id);
  EXPECT_EQ(chosen->at("limits").at("compute_units"), find_device({}).limits.compute_units);
}

TEST_F(CommandTest, ExplainSaysHowToTuneADeviceThatNobodyHasMeasured) {
  const json answer =
      run("explain" + kSquare + "--type f16 --trans-b t --name Mali-G710 --max-work-group 64");
  EXPECT_EQ(answer["level"], "estimate");
  EXPECT_EQ(answer["family"], "gemm_registers");
  EXPECT_LE(answer["launches"][0]["group_size"], 64);
  EXPECT_EQ(answer["tune"], "temper tune gemm -m 64 -n 64 -k 64 --type f16 --trans-b T");
}

TEST_F(CommandTest, BadInputExitsWithTwoAndNamesTheCause) {
  publish_file(folder.path() + "/w.csv", "routine,m,n,k\ngemm,1,x,1\n", Durability::disposable);
  const std::pair<std::string, const char*> cases[] = {
      {"bench --frobnicate", "--frobnicate"},
      {"bench --workload w.csv", "w.csv, line 2: n: 'x'"},
      {"bench --workload missing.csv", "cannot read missing.csv"},
      {"bench --type f32,", "'' is not a type"},
      {"bench --timing host", "'host' is not a timing"},
      {"bench --against mkl", "'mkl' is not a peer"},
      {"bench --device no-such-device", "no-such-device"},
      {"bench --report no/folder/r.html", "cannot write the report"},
      {"tune --budget 0", "--budget"},
      {"tune --budget nan", "must be a number"},
      {"tune --shard 3/2", "--shard is '3/2'"},
      {"tune saxpy", "'saxpy' is not a routine"},
      {"explain gemm", "needs sizes"},
      {"explain gemm -m 8 -n 8 -k 8x", "-k is '8x'"},
      {"explain --type f64 --name Adreno --no-fp64" + kSquare, "double precision"},
  };
  for (const auto& [arguments, cause] : cases) {
    Process process(folder.path(), arguments);
    EXPECT_EQ(process.finish(), 2) << arguments;
    EXPECT_THAT(process.document().value("error", ""), HasSubstr(cause));
  }
}

TEST_F(CommandTest, BenchTimesTheDeviceAloneAndNamesEachPeersVersion) {
  const json answer = run("bench --timing device --against openblas,cublas" + kSquare);
  EXPECT_EQ(answer["timing"], "device");
  EXPECT_GT(answer["rows"].at(0)["seconds"], 0);
  for (const auto& [name, peer] : answer["rows"][0]["peers"].items()) {
    EXPECT_EQ(peer["failure"], name == "openblas" ? json("it runs on the host") : json());
    EXPECT_THAT(answer["versions"][name].get<std::string>(),
                ::testing::ContainsRegex("^[0-9]+\\."));
  }
}

TEST_F(CommandTest, BenchChecksAndTimesEachLibraryAndShowsTheMissingOnes) {
  const json answer = run("bench --against openblas,cublas --report r.html" + kSquare);
  const json row = answer["rows"].at(0);
  EXPECT_GT(row["seconds"], 0);
  EXPECT_LT(row["error"], 1e-5);
  EXPECT_EQ(answer.at("noisy"), row.at("noise") > 0.1);
  for (const char* peer : {"openblas", "cublas"}) {
    if (answer["missing"].contains(peer)) continue;
    const double ratio = row["peers"][peer]["seconds"].get<double>() / row["seconds"].get<double>();
    EXPECT_NEAR(answer["geomean"][peer], ratio, 1e-9 * ratio);
    EXPECT_LT(row["peers"][peer]["error"], 1e-5);
  }
  EXPECT_THAT(read_file(folder.path() + "/r.html"), HasSubstr("gemm f32 NN 64x64x64"));
}

TEST_F(CommandTest, ARecordedProgramCanBeWarmedAndThenCompilesNothing) {
  run("bench --against none" + kSquare, "TEMPER_RECORD=calls.csv");
  const Workload recorded = read_workload(folder.path() + "/calls.csv");
  ASSERT_EQ(recorded.size(), 1);
  EXPECT_GT(recorded[0].count, 5);

  EXPECT_GE(run("warm --workload calls.csv", "TEMPER_CACHE_DIR=cache")["compiled"], 1);
  Process later(folder.path(), "explain" + kSquare, "TEMPER_CACHE_DIR=cache TEMPER_LOG=debug");
  later.finish();
  EXPECT_THAT(later.messages, HasSubstr("from the disk cache"));
  EXPECT_THAT(later.messages, ::testing::Not(HasSubstr("compiled")));
}

TEST_F(CommandTest, ARaceServesItsOwnCallAndTheNextProcess) {
  EXPECT_EQ(run("bench --against none" + kSquare, "TEMPER_TUNE=race")["rows"][0]["level"],
            "device");
  EXPECT_EQ(stored_configs().size(), 5);
  EXPECT_EQ(run("explain" + kSquare)["level"], "device");
}

TEST_F(CommandTest, AKilledTunerLosesNothingAndTheNextGoesOn) {
  Process first = start_tuner();
  const std::set<std::string> before = first.await_configs(2);
  EXPECT_EQ(first.finish(SIGKILL), -1);
  EXPECT_THAT(stored_configs(), IsSupersetOf(before));

  Process second = start_tuner();
  for (const std::string& config : second.await_configs(2)) EXPECT_FALSE(before.contains(config));
  EXPECT_EQ(second.finish(SIGINT), 1);
  EXPECT_EQ(second.document()["interrupted"], true);
  EXPECT_GT(second.document()["rows"][0]["after"], 0);
  EXPECT_EQ(second.document()["rows"][0]["tuned"], true);
  EXPECT_EQ(second.document().at("noisy"), second.document()["rows"][0].at("noise") > 0.1);
  EXPECT_THAT(stored_configs(), IsSupersetOf(before));
}

TEST_F(CommandTest, TwoTunersAtOnceKeepEachOthersResults) {
  Process one = start_tuner();
  Process other = start_tuner();
  std::set<std::string> reported = one.await_configs(3);
  reported.merge(other.await_configs(3));
  one.finish(SIGINT);
  other.finish(SIGINT);
  EXPECT_THAT(stored_configs(), IsSupersetOf(reported));
  run("db check");
}

TEST_F(CommandTest, ALargeWorkloadIsListedWholeInLittleMemory) {
  constexpr int kRows = 40'000;
  const auto peak_bytes_with = [&](int rows) {
    std::string text = "routine,m,n,k\n";
    for (int i = 0; i < rows; ++i) text += fmt::format("gemm,{},{},8\n", 2 + i / 200, 2 + i % 200);
    publish_file(folder.path() + "/w.csv", text, Durability::disposable);
    Process process(folder.path(), "tune --workload w.csv --budget 1e-6",
                    "ASAN_OPTIONS=quarantine_size_mb=0");
    EXPECT_EQ(process.finish(), 0) << process.messages;
    EXPECT_EQ(process.document()["rows"].size(), rows);
    return process.peak_bytes;
  };
  const int64_t base = peak_bytes_with(1);
  EXPECT_LT(peak_bytes_with(kRows) - base, 3 * kKiB * kRows);
}

TEST_F(CommandTest, AShardWithNoRowsIsDone) {
  EXPECT_TRUE(run("tune --shard 1/2" + kSquare)["rows"].empty());
}

}  // namespace
}  // namespace temper::impl
