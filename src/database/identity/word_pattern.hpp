#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

namespace temper::impl {

/// A POSIX extended regular expression, as the GNU C library reads one, that matches whole words.
class WordPattern {
 public:
  /// Parts of the text: the match, and then its first nine groups.
  using Groups = std::array<std::string_view, 10>;

  /// Rejects a pattern that is malformed, too long, or refers back to a group.
  explicit WordPattern(std::string_view pattern);
  ~WordPattern();

  /// The leftmost and longest match. A pattern that backtracks too much is given up with a warning,
  /// and matches nothing from then on.
  std::optional<Groups> find_in(std::string_view text);

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace temper::impl
