#include "database/identity/pattern_limits.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

/// regcomp writes each repetition out: a{3} as aaa, and a+ as aa*.
constexpr int64_t kMostItems = 512;
/// It copies what may follow an anchor, for each way of getting there.
constexpr int64_t kMostAnchors = 8;

struct Cost {
  int64_t items = 0;
  int64_t anchors = 0;
  bool may_be_empty = true;
};

class Survey {
 public:
  explicit Survey(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  void run() {
    if (std::ssize(pattern_) > kMostItems) refuse("is longer than 512 bytes");
    if (pattern_.find('\0') != std::string_view::npos) refuse("holds a zero byte");
    alternatives();
    if (!rest_.empty()) refuse("closes a parenthesis that it did not open");
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    reject("the pattern '{}' {}", printable(pattern_.substr(0, 60)), cause);
  }

  bool take(std::string_view text) {
    const bool is_next = rest_.starts_with(text);
    if (is_next) rest_.remove_prefix(text.size());
    return is_next;
  }

  char take_one() {
    if (rest_.empty()) refuse("is not a regular expression: it ends too early");
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  int64_t take_number(int64_t otherwise) {
    uint16_t number = 0;
    const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    rest_.remove_prefix(stop - rest_.data());
    if (error == std::errc::invalid_argument) return otherwise;
    return error == std::errc() ? number : UINT16_MAX;
  }

  Cost checked(const Cost& cost) const {
    if (cost.items > kMostItems) refuse("has over 512 items, with its repetitions written out");
    if (cost.anchors > kMostAnchors) refuse("has over 8 anchors");
    return cost;
  }

  Cost alternatives() {
    Cost all = sequence();
    while (take("|")) {
      const Cost next = sequence();
      all = checked({all.items + next.items + 1, all.anchors + next.anchors,
                     all.may_be_empty || next.may_be_empty});
    }
    return all;
  }

  Cost sequence() {
    Cost all;
    while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
      const Cost next = repeated(item());
      all = checked({all.items + next.items, all.anchors + next.anchors,
                     all.may_be_empty && next.may_be_empty});
    }
    return all;
  }

  Cost item() {
    constexpr Cost kAnchor = {.items = 1, .anchors = 1};
    const char first = take_one();
    if (first == '^' || first == '$') return kAnchor;
    if (first == '(') {
      Cost group = alternatives();
      if (!take(")")) refuse("is not a regular expression: it leaves a parenthesis open");
      ++group.items;
      return group;
    }
    if (first == '[') skip_brackets();
    if (first == '\\') {
      const char escaped = take_one();
      if (escaped >= '1' && escaped <= '9') refuse("refers back to a group");
      if (std::string_view("bB<>`'").find(escaped) != std::string_view::npos) return kAnchor;
    }
    return {.items = 1, .may_be_empty = false};
  }

  void skip_brackets() {
    take("^");
    take("]");
    while (!take("]")) {
      if (take_one() != '[') continue;
      for (const std::string_view closing : {":]", ".]", "=]"}) {
        if (!take(closing.substr(0, 1))) continue;
        while (!take(closing)) take_one();
        break;
      }
    }
  }

  Cost repeated(Cost cost) {
    while (true) {
      int64_t least = 0;
      int64_t copies = 1;
      if (take("+")) {
        least = 1;
        copies = 2;
      } else if (take("{")) {
        least = take_number(0);
        copies = std::max({take(",") ? take_number(least + 1) : least, least, int64_t{1}});
        if (!take("}")) refuse("has a repetition that is not {N} or {N,M}");
      } else if (!take("*") && !take("?")) {
        return cost;
      }
      // The ways to match nothing would multiply.
      if (cost.may_be_empty) refuse("repeats something that may be empty");
      cost = checked({cost.items * copies + 1, cost.anchors * copies, least == 0});
    }
  }

  std::string_view pattern_;
  std::string_view rest_;
};

}  // namespace

void require_bounded_pattern(std::string_view pattern) { Survey(pattern).run(); }

}  // namespace temper::impl
