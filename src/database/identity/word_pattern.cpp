#include "database/identity/word_pattern.hpp"

#include <atomic>
#include <boost/regex.hpp>
#include <chrono>
#include <thread>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/lifetime.hpp"
#include "os/log.hpp"

namespace temper::impl {
namespace {

constexpr size_t kLongestPattern = 512;

/// Exit destroys Boost's caches, though other threads and exit handlers may still call. So they are
/// made as the library loads, which has them destroyed last, and no use of them overlaps that.
class BoostUse {
 public:
  BoostUse() {
    ++count_;
    if (!is_closed_) return;
    --count_;
    fail(ErrorKind::driver, "the process is exiting, so no device can be identified");
  }
  ~BoostUse() { --count_; }
  BoostUse(BoostUse&&) = delete;

  static void close() {
    is_closed_ = true;
    // Not for ever: a forked child inherits the count without the threads.
    for (int i = 0; i < 1000 && count_ > 0; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  static inline std::atomic<int> count_ = 0;
  static inline std::atomic<bool> is_closed_ = false;
};

const AtLoad make_boosts_caches([] {
  boost::regex_match("", boost::regex(""));
  std::atexit(BoostUse::close);
});

[[noreturn]] void refuse(std::string_view pattern, std::string_view cause) {
  reject("the pattern '{}' {}", printable(pattern.substr(0, 60)), cause);
}

/// Boost reads Perl's syntax, where \d, a+? and a{,3} mean something else.
std::string in_perl_syntax(std::string_view pattern) {
  static const auto& token = *new boost::regex(
      R"(\[\^?\]?(?:\[:.*?:\]|\[\..*?\.\]|\[=.*?=\]|[^\]])*+\]|\{[0-9,]*\}|\\.|.)");
  static const auto& backslash = *new boost::regex(R"(\\)");
  std::string text;
  std::vector<size_t> open_groups;
  size_t item = std::string::npos;  // Where the thing starts that a repetition would repeat.
  bool is_repeated = false;
  for (boost::cregex_iterator next(pattern.data(), pattern.data() + pattern.size(), token), end;
       next != end; ++next) {
    std::string word = next->str();
    const bool repeats = std::string_view("*+?{").find(word[0]) != std::string_view::npos;
    if (repeats) {
      if (item == std::string::npos || word == "{") refuse(pattern, "is not a regular expression");
      if (is_repeated) text.insert(item, "(?:") += ')';
      if (word.starts_with("{,")) word.insert(1, "0");
    } else if (word == ")") {
      if (open_groups.empty()) refuse(pattern, "closes a parenthesis that it did not open");
      item = open_groups.back();
      open_groups.pop_back();
    } else {
      if (word == "(") open_groups.push_back(text.size());
      item = word == "(" || word == "|" ? std::string::npos : text.size();
    }
    if (word[0] == '\\') {
      if (word.size() == 1) refuse(pattern, "is not a regular expression");
      if (word[1] >= '1' && word[1] <= '9') refuse(pattern, "refers back to a group");
      if (std::isalnum(static_cast<unsigned char>(word[1])) != 0 && word != "\\b" &&
          word != "\\s" && word != "\\w")
        word.erase(0, 1);
    }
    // In a list, a backslash is only itself.
    if (word[0] == '[') word = boost::regex_replace(word, backslash, R"($&$&)");
    is_repeated = repeats;
    text += word;
  }
  return text;
}

}  // namespace

struct WordPattern::Compiled {
  std::string pattern;
  boost::regex regex = boost::regex();
};

WordPattern::WordPattern(std::string_view pattern) : compiled_(new Compiled{std::string(pattern)}) {
  if (pattern.size() > kLongestPattern) refuse(pattern, "is longer than 512 bytes");
  if (pattern.find('\0') != std::string_view::npos) refuse(pattern, "holds a zero byte");
  const BoostUse use;
  compiled_->regex.imbue(std::locale::classic());
  compiled_->regex.assign("(?:^| )(" + in_perl_syntax(lowercase(pattern)) + ")(?: |$)",
                          boost::regex::no_mod_m | boost::regex::no_except);
  if (compiled_->regex.status() != 0) refuse(pattern, "is not a regular expression");
}

WordPattern::~WordPattern() = default;

std::optional<WordPattern::Groups> WordPattern::find_in(std::string_view text) {
  if (!compiled_) return std::nullopt;
  const BoostUse use;
  boost::cmatch match;
  try {
    if (!boost::regex_search(text.data(), text.data() + text.size(), match, compiled_->regex,
                             boost::match_posix))
      return std::nullopt;
  } catch (const std::runtime_error&) {
    log::warn("the pattern '{}' takes too long to match, and is ignored",
              printable(compiled_->pattern));
    compiled_.reset();
    return std::nullopt;
  }
  Groups groups;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (const auto& group = match[static_cast<int>(i) + 1]; group.matched)
      groups[i] = {group.first, group.second};
  }
  return groups;
}

}  // namespace temper::impl
