#include <fstream>
#include <map>
#include <sstream>

#include "database/fixture.hpp"
#include "os/files.hpp"
#include "support/records.hpp"

namespace temper::impl {
namespace {

const IdentityRules& rules() {
  static const IdentityRules shipped("");
  return shipped;
}

Identity identify_name(const std::string& name) {
  DeviceStrings strings = {.name = name};
  strings.type = rules().guess_type(strings);
  return rules().identify(strings);
}

/// The rows of a tab-separated file, each by its columns' titles.
std::vector<std::map<std::string, std::string>> read_rows(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> titles;
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream stream(line);
    std::vector<std::string> cells;
    for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
    if (titles.empty()) {
      titles = cells;
      continue;
    }
    auto& row = rows.emplace_back();
    for (size_t i = 0; i < cells.size(); ++i) row[titles.at(i)] = cells[i];
  }
  return rows;
}

TEST(Identity, ANameAloneGivesVendorTypeAndArchitecture) {
  // The expected values are model-labelled.
  const std::pair<const char*, const char*> cases[] = {
      {"Tesla K80", "NVIDIA GPU SM3.7"},
      {"Quadro P4000", "NVIDIA GPU SM6.1"},
      {"Tesla V100S-PCIE-32GB", "NVIDIA GPU SM7.0"},
      {"Quadro RTX 5000", "NVIDIA GPU SM7.5"},
      {"NVIDIA A30", "NVIDIA GPU SM8.0"},
      {"NVIDIA A10G", "NVIDIA GPU SM8.6"},
      {"NVIDIA RTX A1000 Laptop GPU", "NVIDIA GPU SM8.6"},
      {"Orin", "NVIDIA GPU SM8.7"},
      {"NVIDIA RTX 5000 Ada Generation", "NVIDIA GPU SM8.9"},
      {"L40S", "NVIDIA GPU SM8.9"},
      {"NVIDIA GH200 480GB", "NVIDIA GPU SM9.0"},
      {"NVIDIA B200", "NVIDIA GPU SM10.0"},
      {"NVIDIA RTX PRO 6000 Blackwell Server Edition", "NVIDIA GPU SM12.0"},
      {"Fiji", "AMD GPU gfx803"},
      {"Vega 10", "AMD GPU gfx900"},
      {"AMD Radeon(TM) RX Vega 10 Graphics", "AMD GPU gfx902"},
      {"MI250X", "AMD GPU gfx90a"},
      {"AMD Instinct MI300X", "AMD GPU gfx942"},
      {"AMD Radeon HD 7970", "AMD GPU gfx600"},
      {"AMD Radeon RX 7700 XT", "AMD GPU gfx1101"},
      {"AMD Radeon RX 7700S", "AMD GPU gfx1102"},
      {"AMD Radeon RX 6800M", "AMD GPU gfx1031"},
      {"AMD Radeon PRO W6600", "AMD GPU gfx1032"},
      {"AMD Radeon 890M Graphics", "AMD GPU gfx1150"},
      {"AMD Radeon Graphics (radeonsi, navi31, LLVM 17.0.6, DRM 3.57)", "AMD GPU gfx1100"},
      {"gfx1250:xnack+", "AMD GPU gfx1250"},
      {"AMD Radeon Graphics", "AMD GPU unknown"},
      {"Intel(R) HD Graphics 4600", "Intel GPU Gen7.5"},
      {"Intel(R) HD Graphics 5500", "Intel GPU Gen8"},
      {"Intel(R) UHD Graphics 630", "Intel GPU Gen9"},
      {"Intel(R) Graphics [0x8a52]", "Intel GPU Gen11"},
      {"Intel(R) Graphics [0xa7a0]", "Intel GPU Xe-LP"},
      {"Intel(R) Arc(TM) A370M Graphics", "Intel GPU Xe-HPG"},
      {"Intel(R) Data Center GPU Max 1550", "Intel GPU Xe-HPC"},
      {"Intel(R) Arc(TM) 140V GPU (16GB)", "Intel GPU Xe2-LPG"},
      {"Intel(R) Graphics [0xe20b]", "Intel GPU Xe2-HPG"},
      {"Intel(R) UHD Graphics", "Intel GPU unknown"},
      {"QUALCOMM Adreno(TM) 830", "Qualcomm GPU Adreno 8xx"},
      {"Qualcomm(R) Adreno(TM) X1-85 GPU", "Qualcomm GPU Adreno 7xx"},
      {"Mali-G52 r1 (Panfrost)", "ARM GPU Bifrost"},
      {"Mali-G715-Immortalis MC11 r1p2", "ARM GPU Valhall"},
      {"Immortalis-G925", "ARM GPU 5th Gen"},
      {"Apple M4 Pro", "Apple GPU Apple M4"},
      {"PowerVR Rogue GE8320", "Imagination GPU Rogue"},
      {"13th Gen Intel(R) Core(TM) i9-13900K CPU", "Intel CPU raptorlake"},
      {"11th Gen Intel(R) Core(TM) i7-1165G7 @ 2.80GHz", "Intel CPU tigerlake"},
      {"Intel(R) Core(TM) i7-8700K CPU @ 3.70GHz", "Intel CPU coffeelake"},
      {"Intel(R) Core(TM) i7 CPU         920  @ 2.67GHz", "Intel CPU nehalem"},
      {"Intel(R) Xeon(R) CPU E5-2630 v4 @ 2.20GHz", "Intel CPU broadwell"},
      {"Intel(R) Xeon(R) Platinum 8480+", "Intel CPU sapphirerapids"},
      {"AMD EPYC 7V13 64-Core Processor", "AMD CPU znver3"},
      {"AMD Ryzen 7 5700U with Radeon Graphics", "AMD CPU znver2"},
      {"AMD Ryzen 7 7800X3D 8-Core Processor", "AMD CPU znver4"},
      {"cpu-znver4-AMD Ryzen 9 9950X 16-Core Processor", "AMD CPU znver5"},
      {"cpu-neoverse-v2-neoverse-v2", "ARM CPU neoverse-v2"},
      {"AMD A6-1450 APU with Radeon(TM) HD Graphics", "AMD CPU unknown"},
      {"Radeon HD Graphics", "AMD GPU unknown"},
      {"Something Else", "unknown GPU unknown"},
  };
  for (const auto& [name, expected] : cases) {
    const Identity identity = identify_name(name);
    EXPECT_EQ(
        identity.vendor + " " + std::string(name_of(identity.type)) + " " + identity.architecture,
        expected)
        << name;
  }
}

TEST(Identity, SpellingsOfOneModelAgree) {
  const std::pair<const char*, const char*> pairs[] = {
      {"NVIDIA GeForce RTX 2070 SUPER", "  GeForce  RTX 2070 Super\n"},
      {"AMD Radeon RX 580 Series (radeonsi, polaris10, LLVM 15.0.7, DRM 3.49)", "Radeon(TM) RX580"},
      {"AMD Radeon Pro 580 Compute Engine", "Radeon Pro 580"},
      {"gfx90a:sramecc+:xnack-", "gfx90a"},
      {"Mesa Intel(R) UHD Graphics 620 (KBL GT2)", "Intel\u00ae UHD Graphics 620 [0x5917]"},
      {"D3D12 (NVIDIA GeForce GTX 1080)", "GeForce GTX 1080"},
      {"pthread-Intel(R) Core(TM) i5-8350U CPU @ 1.70GHz", "cpu-skylake-Intel Core i5-8350U"},
      {"cpu-haswell-AMD Ryzen 7 3700X 8-Core Processor", "AMD Ryzen 7 3700X"},
      {"Mali-LODX r0p0", "Mali-G610"},
  };
  for (const auto& [one, other] : pairs) {
    EXPECT_EQ(to_string(identify_name(one)), to_string(identify_name(other)));
  }
  EXPECT_EQ(rules().identify({.name = "gfx1100", .board_name = "AMD Radeon RX 7900 XTX"}),
            identify_name("Radeon RX 7900 XTX"));
}

TEST(Identity, DifferentChipsKeepApart) {
  const Identity bare = identify_name("AMD EPYC");
  EXPECT_NE(model_key(bare, {.vector_bytes = 32}), model_key(bare, {.vector_bytes = 64}));
  const std::pair<DeviceStrings, DeviceStrings> pairs[] = {
      {{.name = "gfx1035", .board_name = "AMD Radeon Graphics"},
       {.name = "gfx90c", .board_name = "AMD Radeon(TM) Graphics"}},
      {{.name = "QUALCOMM Adreno(TM)", .device_version = "OpenCL 3.0 Adreno(TM) 730"},
       {.name = "QUALCOMM Adreno(TM)", .device_version = "OpenCL 3.0 Adreno(TM) 740"}},
      {{.name = "Intel(R) Graphics [0x46a6]"}, {.name = "Intel(R) Graphics [0x9a49]"}},
      {{.name = "GeForce RTX 3060"}, {.name = "GeForce RTX 3060 Laptop GPU"}},
  };
  for (const auto& [one, other] : pairs) {
    EXPECT_NE(rules().identify(one).model, rules().identify(other).model) << one.name;
  }
  const Identity nameless = identify_name("AMD Radeon Graphics");
  EXPECT_NE(model_key(nameless, {.compute_units = 2}), model_key(nameless, {.compute_units = 12}));
}

TEST(Identity, TheVendorMayComeFromAnyOfItsSpellings) {
  for (const auto& [spelling, vendor] : {std::pair{"GenuineIntel", "Intel"},
                                         {"Intel(R) Corporation", "Intel"},
                                         {"AuthenticAMD", "AMD"},
                                         {"Advanced Micro Devices, Inc.", "AMD"},
                                         {"NVIDIA Corporation", "NVIDIA"},
                                         {"pocl", "unknown"},
                                         {"Acme GPUs", "acme gpus"}}) {
    EXPECT_EQ(rules().identify({.vendor = spelling, .name = "Thing"}).vendor, vendor);
  }
}

TEST(Identity, AStatedVendorOutranksEveryBrand) {
  for (const auto& [stated, vendor] : {std::pair{"AuthenticAMD", "AMD"},
                                       {"Intel(R) Corporation", "Intel"},
                                       {"QUALCOMM", "Qualcomm"},
                                       {"Acme", "acme"}}) {
    for (const char* name : {"E1-2100 APU with Radeon(TM) HD Graphics", "UHD Graphics", "Iris 2",
                             "Titan", "A10-7850K", "Vega 8", "Cortex-A78", "Power9"}) {
      EXPECT_EQ(rules().identify({.vendor = stated, .name = name}).vendor, vendor) << name;
      EXPECT_EQ(rules().identify({.vendor = stated, .board_name = name}).vendor, vendor) << name;
    }
  }
  EXPECT_EQ(rules().identify({.vendor = "Apple", .name = "A10 GPU"}).vendor, "Apple");
}

TEST(Identity, ARuntimeThatGivesItselfAsTheVendorDoesNotCount) {
  for (const auto& [stated, name, vendor] :
       {std::tuple{"Intel(R) Corporation", "AMD Ryzen 7 3700X", "AMD"},
        {"The pocl project", "pthread-POWER9", "IBM"},
        {"Microsoft", "Radeon RX 580 Series", "AMD"},
        {"Apple", "GeForce GT 650M", "NVIDIA"},
        {"Apple", "Iris Pro", "Intel"}}) {
    EXPECT_EQ(rules().identify({.vendor = stated, .name = name}).vendor, vendor) << name;
  }
}

TEST(Identity, ABareCpuNameIsToldApartByItsInstructionSet) {
  for (const std::string name :
       {"AMD EPYC", "AMD EPYC Processor (with IBPB)", "Intel Xeon Processor",
        "Intel(R) Xeon(R) CPU @ 2.20GHz", "Intel(R) Xeon(R) Platinum"}) {
    const auto model = [&](const std::string& prefix, int64_t vector_bytes = 4) {
      return model_of(identify_name(prefix + name), {.vector_bytes = vector_bytes});
    };
    EXPECT_NE(model("pthread-haswell-"), model("pthread-skylake-avx512-")) << name;
    EXPECT_NE(model("cpu-sandybridge-", 32), model("cpu-skylake-", 32)) << name;
    EXPECT_NE(model("", 32), model("", 64)) << name;
    // Another release of PoCL, or another runtime, on the same machine.
    EXPECT_EQ(model("pthread-skylake-avx512-", 64), model("cpu-znver5-")) << name;
    EXPECT_EQ(model("pthread-skylake-avx512-", 64), model("", 64)) << name;
    EXPECT_EQ(model("cpu-znver3-", 32), model("", 32)) << name;
  }
  const DeviceStrings early_pocl = {
      .name = "pthread-AMD EPYC",
      .device_version = "OpenCL 1.2 pocl HSTR: pthread-x86_64-pc-linux-gnu-znver2",
      .type = DeviceType::cpu};
  EXPECT_EQ(rules().identify(early_pocl).model, "epyc (AVX2)");
  EXPECT_EQ(model_of(identify_name("cpu-haswell-AMD EPYC 7763"), {.vector_bytes = 32}),
            "epyc 7763");
}

using BareCpus = ScratchDatabase;

TEST_F(BareCpus, ShippedRecordsAreTheirOwnOnlyWithTheSameInstructionSet) {
  const Database shipped({.user_dir = dir, .cache_dir = cache, .shipped = true});
  const auto has_records = [&](const std::string& name) {
    const DeviceInfo device = {.strings = {.platform = "Portable Computing Language",
                                           .name = name,
                                           .type = DeviceType::cpu},
                               .limits = {.compute_units = 2}};
    return !records_of(shipped, device, "gemm").empty() ||
           !records_of(shipped, device, "gemv").empty();
  };
  EXPECT_TRUE(has_records("pthread-haswell-AMD EPYC"));
  EXPECT_FALSE(has_records("pthread-skylake-avx512-AMD EPYC"));
  EXPECT_TRUE(has_records("pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.00GHz"));
  EXPECT_FALSE(has_records("pthread-haswell-Intel(R) Xeon(R) Processor @ 2.00GHz"));
}

TEST(Identity, EveryShippedPatternCompiles) {
  // A user's file, unlike the shipped one, is compiled whole.
  EXPECT_EQ(IdentityRules(SOURCE_DIR "/data").problem(), "");
}

TEST(Identity, RealDriversStringsGiveTheirLabels) {
  if (test_data().empty()) GTEST_SKIP() << "TEMPER_TEST_DATA is not set";
  auto rows = read_rows(test_data() + "/devices.tsv");
  ASSERT_FALSE(rows.empty());
  for (auto& row : rows) {
    const Identity identity = rules().identify(
        {row["platform"], row["vendor"], row["name"], row["version"], row["driver_version"],
         row["board_name"], row["compute_capability"], parse_device_type(row["device_type"])});
    // A label may have a remark, or offer two architectures. A placeholder determines none.
    EXPECT_EQ(identity.vendor, row["true_vendor"].substr(0, row["true_vendor"].find(" (")));
    const std::string& label = row["true_architecture"];
    EXPECT_EQ(identity.architecture,
              row["name"] == "Graphics Device" ? "unknown" : label.substr(0, label.find(" or ")))
        << row["name"];
  }
}

TEST(Identity, RealModelNamesGiveTheArchitectureThatTheirDriversReported) {
  if (test_data().empty()) GTEST_SKIP() << "TEMPER_TEST_DATA is not set";
  std::map<std::string, std::string> reported;
  for (auto& row : read_rows(test_data() + "/clblast-winners.tsv")) {
    const std::string& architecture = row["architecture"];
    if (architecture.starts_with("SM") || architecture.starts_with("gfx")) {
      reported[row["device"]] = architecture.substr(0, architecture.find(':'));
    }
  }
  ASSERT_GT(reported.size(), 70);
  for (const auto& [name, architecture] : reported) {
    const Identity identity = identify_name(name);
    const bool says_nothing = identity.model == "radeon graphics";
    EXPECT_EQ(identity.architecture, says_nothing ? "unknown" : architecture) << name;
  }
}

using UsersRules = ScratchDatabase;

TEST_F(UsersRules, ComeFirstAndApplyToRecordsAlreadyStored) {
  store(gpu("Acme Rocket 1"), {timed(8, 1)});
  EXPECT_EQ(ask(gpu("Acme Rocket 2")).candidates.at(0).level, Level::type);
  publish_file(dir + "/identity.json", R"json({"format": "temper-identity", "version": 1,
      "vendors": [["Acme", "Acme"]],
      "architectures": {"Acme GPU": [["rocket ([0-9])", "R$1"]]},
      "lineages": {"Acme GPU": [["r([0-9])", "Rocket $1"]]}})json",
               Durability::disposable);
  EXPECT_EQ(open().rules().identify({.name = "ACME rocket 7"}).architecture, "R7");
  EXPECT_EQ(ask(gpu("Acme Rocket 2")).candidates.at(0).level, Level::neighbour);
}

TEST_F(UsersRules, ForVendorsOutrankAStatedVendor) {
  publish_file(root + "/identity.json",
               R"({"format": "temper-identity", "version": 1, "vendors": [["rocket", "Acme"]]})",
               Durability::disposable);
  EXPECT_EQ(IdentityRules(root).identify({.vendor = "Intel", .name = "Rocket 1"}).vendor, "Acme");
}

TEST_F(UsersRules, GiveFiguresOfTheirOwnAndInheritTheRest) {
  publish_file(root + "/identity.json", R"({"format": "temper-identity", "version": 1, "hardware":
      {"AMD GPU": [["gfx1100", {"warp": 64, "f64_rate": 0.5}], [".*", {"warp": 16}]]}})",
               Durability::disposable);
  const IdentityRules own(root);
  const Hardware hardware = own.completed({.strings = {.name = "gfx1100"}}).hardware;
  EXPECT_EQ(hardware.warp, 64);
  EXPECT_EQ(hardware.f64_rate, 0.5);
  EXPECT_EQ(hardware.instructions, "gfx11");
  EXPECT_EQ(own.completed({.strings = {.name = "gfx906"}}).hardware.warp, 16);
}

TEST_F(UsersRules, NameAFigureThatIsUnknownOrImpossible) {
  for (const auto& [figures, cause] : {std::pair{R"({"wrap": 32})", "'wrap'"},
                                       {R"({"warp": 0})", "warp"},
                                       {R"({"f32_rate": 0})", "f32_rate"},
                                       {R"({"instructions": 1})", "instructions"},
                                       {R"({"compute_units": 1e30})", "compute_units"}}) {
    publish_file(root + "/identity.json",
                 R"({"format": "temper-identity", "version": 1, "hardware": {"AMD GPU": [["x", )" +
                     std::string(figures) + "]]}}",
                 Durability::disposable);
    EXPECT_THAT(IdentityRules(root).problem(), testing::HasSubstr(cause));
  }
}

TEST_F(UsersRules, ThatAreFaultyAreNamedAndLeftOut) {
  publish_file(
      dir + "/identity.json",
      R"({"format": "temper-identity", "version": 1, "vendors": [["tesla", "X"], ["[a", "Y"]]})",
      Durability::disposable);
  const IdentityRules faulty(dir);
  EXPECT_THAT(faulty.problem(), testing::HasSubstr("'[a' is not a regular expression"));
  EXPECT_EQ(faulty.identify({.name = "Tesla T4"}).vendor, "NVIDIA");
}

}  // namespace
}  // namespace temper::impl
