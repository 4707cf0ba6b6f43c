// The limits of docs/database-files.md.

#include <fmt/core.h>

#include "core/error.hpp"
#include "database/fixture.hpp"
#include "database/gzipped.hpp"
#include "database/import/import.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

using testing::HasSubstr;

auto rejects(const std::string& words) { return testing::ThrowsMessage<Error>(HasSubstr(words)); }

std::string repeated(std::string text, size_t times) {
  const size_t length = text.size() * times;
  while (text.size() < length) text += text;
  return text.substr(0, length);
}

class Limits : public ScratchDatabase {
 protected:
  std::string write(std::string_view name, std::string_view text) const {
    const std::string path = fmt::format("{}/{}", root, name);
    publish_file(path, text, Durability::disposable);
    return path;
  }

  std::string problem_of_rules(const std::string& tables) const {
    write(kIdentityFile, R"({"format": "temper-identity", "version": 1, )" + tables + "}");
    return IdentityRules(root).problem();
  }

  std::string problem_of_pattern(const std::string& pattern) const {
    return problem_of_rules(fmt::format(R"("noise": [[{}, ""]])", json_string(pattern)));
  }

  static void import(const std::string& path) { read_imports({&path, 1}, {}, IdentityRules("")); }
};

TEST_F(Limits, JsonMayNestSixtyFourDeep) {
  EXPECT_NO_THROW(JsonDocument(repeated("[", 64) + R"("\"[[[")" + repeated("]", 64)));
  EXPECT_THAT([] { JsonDocument(repeated("[", 65) + repeated("]", 65)); }, rejects("deeper"));
  EXPECT_THAT([] { parse_import(repeated(R"({"a":)", 100'000)); }, rejects("deeper"));
}

TEST_F(Limits, TooManyValuesAreRefusedUnparsed) {
  // The parser would have stopped at the first comma.
  EXPECT_THAT([] { JsonDocument(repeated(",", kMaxJsonValues)); }, rejects("16000000 values"));
}

TEST_F(Limits, AnImportStopsReadingAtTheLimit) {
  // Gzipped files may be joined, and these would make 4 GiB.
  const std::string bomb = write("bomb.gz", repeated(gzipped(repeated(" ", 4 * kMiB)), 1024));
  EXPECT_THAT([&] { import(bomb); }, rejects("limit of 128 MiB once unzipped"));
}

TEST_F(Limits, AnImportHasAtMostAMillionResultsAndShortNames) {
  EXPECT_THAT([] { parse_import(R"({"results": [)" + repeated("0,", 1'000'000) + "0]}"); },
              rejects("1000000 results"));
  const std::string name = json_string(repeated("k", 1025));
  for (const std::string& members : {R"("tune_params_keys": [], "kernel_name": )" + name,
                                     R"("tune_params_keys": [)" + name + "]"}) {
    EXPECT_THAT([&] { parse_import(R"({"cache": {}, )" + members + "}"); }, rejects("1024 bytes"));
  }
}

TEST_F(Limits, ASmallFileCannotStandForGigabytesOfRecords) {
  const std::string series =
      R"({"kernel": "k", "type": "f32", "extents": {}, "results": {"a": 1}})";
  const std::string text = fmt::format(
      R"({{"format": "temper-records", "version": 1, "device": {{"type": "GPU"}},
          "configs": {{"a": {{"family": "{}", "parameters": {{}}}}}}, "measurements": [{}]}})",
      repeated("f", kMiB), repeated(series + ",", 512) + series);
  EXPECT_THAT([&] { parse_record_file(text); }, rejects("limit of 512 MiB"));
}

TEST_F(Limits, RepeatsOfOneConfigGrowAFileInProportion) {
  RecordFile file = make_record_file(gpu("X"), std::vector{timed(8, 1)});
  file.configs.resize(2000, file.configs[0]);
  const std::string text = to_json(file);
  EXPECT_LT(text.size(), 2000 * 100);
  EXPECT_EQ(parse_record_file(text).configs.size(), 2000);
}

TEST_F(Limits, TypedFilesAreSmall) {
  for (const std::string_view name : {kOverridesFile, kIdentityFile}) {
    std::filesystem::resize_file(to_path(write(name, "")), kMaxTypedFileBytes + 1);
  }
  EXPECT_THAT(load_overrides(root).problem, HasSubstr("limit of 4 MiB"));
  EXPECT_THAT(IdentityRules(root).problem(), HasSubstr("limit of 4 MiB"));
  EXPECT_THAT(problem_of_rules(R"("generic": [)" + repeated(R"("a",)", 4096) + R"("a"])"),
              HasSubstr("4096 rules"));
}

TEST_F(Limits, ARuleThatCannotBeUsedIsRefused) {
  const std::pair<std::string, std::string> cases[] = {
      {repeated("(", 50'000), "512 bytes"},
      {"(a*)(a*)\\1\\2b", "refers back"},
      {"a)|(b", "did not open"},
      {"[[:alpha:", "not a regular expression"},
      {"(?i)a", "not a regular expression"},
      {"a{x}", "not a regular expression"},
  };
  for (const auto& [pattern, cause] : cases) {
    EXPECT_THAT(problem_of_pattern(pattern), HasSubstr(cause)) << pattern.substr(0, 60);
  }
  EXPECT_EQ(problem_of_pattern("^[](){}*[:digit:]]{2,40}( \\(x+\\))?$"), "");
  EXPECT_THAT(problem_of_rules(R"("noise": [["a", ")" + repeated("$1", 129) + R"("]])"),
              HasSubstr("longer than 256"));
  EXPECT_THAT(problem_of_rules(R"("types": ["gpu"])"), HasSubstr("accelerator"));
}

}  // namespace
}  // namespace temper::impl
