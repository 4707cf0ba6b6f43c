#include "database/identity/word_pattern.hpp"

#include <gmock/gmock.h>
#include <regex.h>

#include <random>

namespace temper::impl {
namespace {

/// What the C library makes of the pattern: the match, and its first `groups` groups.
std::vector<std::string> by_c_library(const std::string& pattern, const std::string& text,
                                      size_t groups) {
  regex_t regex;
  EXPECT_EQ(regcomp(&regex, ("(^| )(" + pattern + ")( |$)").c_str(), REG_EXTENDED), 0) << pattern;
  std::array<regmatch_t, 12> found;
  std::vector<std::string> parts;
  if (regexec(&regex, text.c_str(), found.size(), found.data(), 0) == 0) {
    for (const regmatch_t part : std::span(found).subspan(2, groups + 1)) {
      parts.push_back(part.rm_so < 0 ? "" : text.substr(part.rm_so, part.rm_eo - part.rm_so));
    }
  }
  regfree(&regex);
  return parts;
}

std::vector<std::string> by_temper(const std::string& pattern, const std::string& text,
                                   size_t groups) {
  const auto found = WordPattern(pattern).find_in(text);
  return found ? std::vector<std::string>(found->begin(), found->begin() + groups + 1)
               : std::vector<std::string>();
}

TEST(WordPatterns, MeanWhatTheyDoToTheCLibrary) {
  const std::pair<const char*, size_t> patterns[] = {{"rx|rx 7900|rx 7900 xt", 0},
                                                     {"rx (7[0-9]{3})( xt| xtx)?", 2},
                                                     {"\\d+", 0},
                                                     {"[\\d]+", 0},
                                                     {"(\\w+)\\s([0-9]+?)", 2},
                                                     {"a{,3}d*", 0},
                                                     {"[]x[:digit:]t]+", 0},
                                                     {"(x|)t{1}{1,2}", 0},
                                                     {"\\<(rx.*)\\>", 1},
                                                     {"^amd\\b.*$", 0},
                                                     {"\\(tm\\)|\\t", 0},
                                                     {"(gfx)?([0-9]+)[a-f]?:.*", 2},
                                                     {"[^ ]+}", 0}};
  for (const auto& [pattern, groups] : patterns) {
    for (const char* text : {"amd rx 7900 xtx", "rx 7900 xt", "ddd 12", "\\d aa", "(tm) t",
                             "gfx90a:xnack-", "x} ]x", ""}) {
      EXPECT_EQ(by_temper(pattern, text, groups), by_c_library(pattern, text, groups))
          << pattern << " on " << text;
    }
  }
}

TEST(WordPatterns, RandomOnesMatchWhatTheCLibraryMatches) {
  std::mt19937_64 random(1);
  const auto pick = [&](const std::vector<std::string>& words) {
    return words[random() % words.size()];
  };
  for (int i = 0; i < 2000; ++i) {
    std::string pattern, text;
    for (int item = 0; item < 3; ++item) {
      pattern += pick({"a", "b", " ", ".", "[ab]", "(a|ab)", "(b a|b)", "\\w"}) +
                 pick({"", "", "*", "+", "?", "{1,2}", "+?"});
    }
    for (int letter = 0; letter < 7; ++letter) text += pick({"a", "b", " a", " b"});
    EXPECT_EQ(by_temper(pattern, text, 0), by_c_library(pattern, text, 0))
        << pattern << " on " << text;
  }
}

}  // namespace
}  // namespace temper::impl
