#include "cli/support/report.hpp"

#include <gmock/gmock.h>

#include "cli/support/noise.hpp"

namespace temper::impl::cli {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Report report_with(const std::string& text) {
  return {.title = text,
          .subtitle = text,
          .findings = {text},
          .chart = {.series = {text, text}, .groups = {{text, {50.0, 200.0}}, {text, {25.0, {}}}}},
          .table = {.columns = {{text}}, .rows = {{text}}}};
}

TEST(Report, OutsideTextStaysTextInThePageAndOnTheTerminal) {
  const Report report = report_with("<script>\"&\x1b[2J");
  EXPECT_THAT(to_html(report), Not(HasSubstr("<script")));
  EXPECT_THAT(to_html(report), HasSubstr("<title>&#60;script&#62;&#34;&#38;\\x1b[2J</title>"));
  EXPECT_THAT(to_string(report), Not(HasSubstr("\x1b")));
}

TEST(Report, BarsAreToScale) {
  const std::string html = to_html(report_with("x"));
  EXPECT_THAT(html, HasSubstr("--share:0.1250\"></i>25.0 "));
  EXPECT_THAT(html, HasSubstr("--share:0.2500\"></i>25% "));
  EXPECT_THAT(html, HasSubstr("x: no time"));
}

TEST(NoiseTally, DistrustsARunInWhichOverAQuarterOfTheTimedRowsAreNoisy) {
  struct Row {
    std::optional<double> noise;
  };
  EXPECT_FALSE(NoiseTally(std::vector<Row>{{}}).is_too_noisy());
  EXPECT_FALSE(NoiseTally(std::vector<Row>{{0.5}, {0.01}, {0.02}, {0.09}}).is_too_noisy());
  const NoiseTally tally(std::vector<Row>{{0.5}, {0.01}, {0.02}, {}, {}});
  EXPECT_TRUE(tally.is_too_noisy());
  EXPECT_THAT(tally.finding(), HasSubstr("too noisy to trust these times: on 1 of 3 rows"));
}

TEST(Table, AlignsItsColumns) {
  const Table table = {{{"name"}, {"time", Align::right}},
                       {{"a", format_seconds(999.7e-6)}, {"longer", format_seconds(12.34)}}};
  EXPECT_EQ(to_string(table), "name       time\na       1.00 ms\nlonger   12.3 s\n");
}

}  // namespace
}  // namespace temper::impl::cli
