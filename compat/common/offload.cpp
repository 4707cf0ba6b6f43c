#include "compat/common/offload.hpp"

#include <cctype>
#include <string>

#include "os/environment.hpp"
#include "os/log.hpp"

namespace temper::compat {

Offload offload_setting() {
  static const Offload setting = [] {
    std::string word;
    for (const unsigned char letter : impl::environment_variable("TEMPER_OFFLOAD")) {
      if (std::isspace(letter) == 0) word += static_cast<char>(std::tolower(letter));
    }
    if (word == "always") return Offload::always;
    if (word == "never") return Offload::never;
    if (!word.empty() && word != "auto") {
      impl::log::warn("TEMPER_OFFLOAD is '{}', not auto, always or never; using auto", word);
    }
    return Offload::automatic;
  }();
  return setting;
}

}  // namespace temper::compat
