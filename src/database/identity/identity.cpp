#include "database/identity/identity.hpp"

#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "database/identity/word_pattern.hpp"
#include "database/store/folder.hpp"
#include "database/store/json.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"

namespace temper::impl {

std::span<const EmbeddedFile> shipped_rules();

namespace {

/// Drivers' strings are far shorter; the bound keeps matching quick whatever a file holds.
constexpr size_t kMaxStringBytes = 256;
constexpr size_t kMaxRules = 4096;

/// A pattern, and what a match stands for. It is compiled on first use, since a device meets few of
/// the rules.
class Rule {
 public:
  Rule(std::string pattern, std::string result)
      : pattern_(std::move(pattern)), result_(std::move(result)) {}

  /// Rejects a rule that cannot be used.
  void check() {
    compiled();
    if (result_.size() > kMaxStringBytes) {
      reject("the result of '{}' is longer than {} bytes", printable(pattern_), kMaxStringBytes);
    }
  }

  std::optional<std::string> apply(const std::string& text) {
    const auto groups = compiled().find_in(text);
    return groups ? std::optional(result_for(*groups)) : std::nullopt;
  }

  /// Puts the result in place of the first match, if there is one.
  bool replace_in(std::string& text) {
    const auto groups = compiled().find_in(text);
    if (groups)
      text.replace(groups->front().data() - text.data(), groups->front().size(),
                   result_for(*groups));
    return groups.has_value();
  }

 private:
  WordPattern& compiled() { return compiled_ ? *compiled_ : compiled_.emplace(pattern_); }

  /// $1 to $9 stand for the pattern's groups.
  std::string result_for(const WordPattern::Groups& groups) const {
    std::string result;
    for (size_t i = 0; i < result_.size(); ++i) {
      if (result_[i] == '$' && result_[i + 1] >= '1' && result_[i + 1] <= '9') {
        result += groups.at(result_[++i] - '0');
      } else {
        result += result_[i];
      }
    }
    return result;
  }

  std::string pattern_;
  std::string result_;
  std::optional<WordPattern> compiled_;
};

struct HardwareRule {
  HardwareRule(const JsonValue& pattern, const JsonValue& given)
      : rule(pattern.text(), ""), figures(given) {}

  Rule rule;
  Figures figures;
};

using Rules = std::list<Rule>;
using NamedRules = std::map<std::string, Rules, std::less<>>;

std::optional<std::string> first_result(Rules& rules, const std::string& text) {
  if (text.empty()) return std::nullopt;
  for (Rule& rule : rules) {
    if (auto result = rule.apply(text)) return result;
  }
  return std::nullopt;
}

/// Lower-case words with one space between them. A parenthesis is a word, and a full stop is a
/// letter; other punctuation and trademark signs only separate words.
std::string words_of(std::string_view raw) {
  std::string text = lowercase(as_utf8(trimmed(raw).substr(0, kMaxStringBytes)));
  for (const std::string_view sign : {"(r)", "(tm)", "\u00ae", "\u2122", "\u00a0"}) {
    for (size_t at = 0; (at = text.find(sign, at)) != std::string::npos;) {
      text.replace(at, sign.size(), " ");
    }
  }
  std::string words;
  const auto end_word = [&] {
    if (!words.empty() && words.back() != ' ') words += ' ';
  };
  for (const char c : text) {
    if (c == '(' || c == ')') {
      end_word();
      words += {c, ' '};
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' ||
               static_cast<unsigned char>(c) >= 0x80) {
      words += c;
    } else {
      end_word();
    }
  }
  return std::string(trimmed(words));
}

std::optional<std::string> vendor_in_name(Rules& rules, const DeviceStrings& strings) {
  for (const std::string* name : {&strings.name, &strings.board_name}) {
    auto vendor = first_result(rules, words_of(*name));
    if (vendor && vendor != kUnknown) return vendor;
  }
  return std::nullopt;
}

/// The key of the tables that go by vendor and type.
std::string kind_of(const Identity& identity) {
  return words_of(identity.vendor + " " + std::string(name_of(identity.type)));
}

/// The rules of one file, or of several in order of precedence.
struct RuleSet {
  Rules runtimes, vendors, brands, types, noise, generic, instruction_sets;
  NamedRules architectures, models, lineages;
  std::map<std::string, std::list<HardwareRule>, std::less<>> hardware;

  void add(std::string_view text, bool check_patterns) {
    const JsonDocument document(text);
    const JsonValue root = document.root();
    root.require_format("temper-identity");
    root.allow_only({"format", "version", "about", "runtimes", "vendors", "brands", "types",
                     "noise", "generic", "instruction_sets", "architectures", "models", "lineages",
                     "hardware"});

    size_t count = 0;
    const auto count_rule = [&] {
      if (++count > kMaxRules) reject("it has more than the limit of {} rules", kMaxRules);
    };
    const auto add_list = [&](const JsonValue& list, Rules& rules) {
      for (const JsonValue& rule : list.items()) {
        const std::vector<JsonValue> parts = rule.is_text() ? std::vector{rule} : rule.items();
        if (parts.empty() || parts.size() > 2) rule.reject_as_not("[pattern, result]");
        count_rule();
        const std::string result = parts.size() == 2 ? parts[1].text() : "";
        rules.emplace_back(parts[0].text(), result);
        if (check_patterns) rules.back().check();
        if (&rules == &types) parse_device_type(result);
      }
    };
    for (const auto& [key, rules] : {std::pair{"runtimes", &runtimes},
                                     {"vendors", &vendors},
                                     {"brands", &brands},
                                     {"types", &types},
                                     {"noise", &noise},
                                     {"generic", &generic},
                                     {"instruction_sets", &instruction_sets}}) {
      if (root.has(key)) add_list(root[key], *rules);
    }
    for (const auto& [key, named] : {std::pair{"architectures", &architectures},
                                     {"models", &models},
                                     {"lineages", &lineages}}) {
      if (!root.has(key)) continue;
      for (const JsonValue& list : root[key].members())
        add_list(list, (*named)[words_of(list.name())]);
    }
    if (!root.has("hardware")) return;
    for (const JsonValue& list : root["hardware"].members()) {
      auto& rules = hardware[words_of(list.name())];
      for (const JsonValue& rule : list.items()) {
        const std::vector<JsonValue> parts = rule.items();
        if (parts.size() != 2) rule.reject_as_not("[pattern, figures]");
        count_rule();
        rules.emplace_back(parts[0], parts[1]);
        if (check_patterns) rules.back().rule.check();
      }
    }
  }
};

}  // namespace

struct IdentityRules::Tables {
  std::mutex mutex;
  RuleSet rules;

  std::string vendor_in(const std::string& words) {
    if (auto vendor = first_result(rules.vendors, words)) return *vendor;
    return first_result(rules.brands, words).value_or("");
  }

  /// Empty if the driver gives none, or gives a runtime in its place.
  std::string stated_vendor(const DeviceStrings& strings) {
    const std::string words = words_of(strings.vendor);
    const std::string vendor = vendor_in(words);
    // Apple's runtime may give itself as the vendor of the other makers' chips in a Mac.
    const bool is_runtime =
        vendor == kUnknown ||
        (vendor == "Apple" && vendor_in_name(rules.brands, strings) &&
         !first_result(rules.architectures["apple gpu"], words_of(strings.name)));
    if (is_runtime) return "";
    return vendor.empty() ? words : vendor;
  }

  // A vendor in the name comes first, since Intel's runtime gives Intel as the vendor of an AMD
  // CPU. Brands come last, since vendors share such words as "HD Graphics" and "A10".
  std::string vendor_of(const DeviceStrings& strings) {
    if (auto vendor = vendor_in_name(rules.vendors, strings)) return *vendor;
    if (std::string vendor = stated_vendor(strings); !vendor.empty()) return vendor;
    if (auto vendor = vendor_in_name(rules.brands, strings)) return *vendor;
    if (!trimmed(strings.compute_capability).empty()) return "NVIDIA";
    // Vendors' runtimes drive one another's CPUs, but only their own GPUs.
    const std::string vendor = vendor_in(words_of(strings.platform + " " + strings.device_version));
    return strings.type == DeviceType::cpu || vendor.empty() ? std::string(kUnknown) : vendor;
  }

  bool is_generic(const std::string& name) {
    return name.empty() || first_result(rules.generic, name).has_value();
  }

  std::string without_noise(std::string_view name) {
    std::string text = words_of(name);
    for (Rule& rule : rules.noise) {
      if (!text.empty() && rule.replace_in(text)) text = words_of(text);
    }
    std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
    return words_of(text);
  }

  void find_model(const DeviceStrings& strings, const std::string& kind,
                  const std::string& description, Identity& identity) {
    if (auto model = first_result(rules.models[kind], description)) {
      identity.model = words_of(*model);
      return;
    }
    for (const std::string* name : {&strings.board_name, &strings.name}) {
      const std::string model = without_noise(*name);
      if (!is_generic(model)) {
        identity.model = model;
        return;
      }
      if (identity.model.empty()) identity.model = model;
    }
    identity.anonymous = identity.architecture == kUnknown;
    if (identity.model.empty()) identity.model = kUnknown;
    if (!identity.anonymous && identity.model != identity.architecture) {
      identity.model += " (" + identity.architecture + ")";
    }
    if (identity.anonymous && identity.type == DeviceType::cpu) {
      if (const auto set = first_result(rules.instruction_sets, description)) {
        identity.model += " (" + *set + ")";
      }
    }
  }

  void find_lineage(const std::string& kind, Identity& identity) {
    const auto place = first_result(rules.lineages[kind], words_of(identity.architecture));
    const size_t space = place ? place->rfind(' ') : std::string::npos;
    if (!place || space == std::string::npos) return;
    identity.lineage = place->substr(0, space);
    const std::string number = place->substr(space + 1);
    identity.position = static_cast<double>(
        std::strtoll(number.c_str(), nullptr, number.starts_with("0x") ? 16 : 10));
  }
};

IdentityRules::IdentityRules(const std::string& user_dir) : tables_(std::make_unique<Tables>()) {
  const std::string_view shipped = shipped_rules().front().content;
  fingerprint_ = digest(shipped);

  const std::string path = path_in(user_dir, kIdentityFile);
  if (!user_dir.empty() && status_of(path)) {
    try {
      const std::string text = read_json_file(path, kMaxTypedFileBytes);
      tables_->rules.add(text, true);
      fingerprint_ += digest(text);
    } catch (const Error& error) {
      tables_->rules = {};
      problem_ = fmt::format("{} is skipped: {}", path, error.what());
    }
  }
  tables_->rules.add(shipped, false);
}

IdentityRules::~IdentityRules() = default;

Identity IdentityRules::identify(const DeviceStrings& strings) const {
  const std::lock_guard lock(tables_->mutex);
  RuleSet& rules = tables_->rules;
  Identity identity = {.vendor = tables_->vendor_of(strings), .type = strings.type};

  const std::string capability = words_of(strings.compute_capability);
  const std::string description = words_of(strings.name) + " | " + words_of(strings.board_name) +
                                  " | " + words_of(strings.device_version) + " | " +
                                  (capability.empty() ? "" : "cc " + capability);
  const std::string kind = kind_of(identity);
  identity.architecture =
      first_result(rules.architectures[kind], description).value_or(std::string(kUnknown));
  tables_->find_model(strings, kind, description, identity);
  tables_->find_lineage(kind, identity);

  const std::string platform = words_of(strings.platform);
  std::optional<std::string> runtime = first_result(rules.runtimes, platform);
  if (!runtime && !platform.empty()) runtime = platform;
  if (!runtime) {
    runtime = first_result(rules.runtimes,
                           words_of(strings.device_version + " " + strings.driver_version));
  }
  identity.runtime = runtime.value_or(std::string(kUnknown));
  return identity;
}

Figures IdentityRules::figures_of(const Identity& identity) const {
  const std::lock_guard lock(tables_->mutex);
  const std::string text = fmt::format("{} | {} | {}", words_of(identity.architecture),
                                       words_of(identity.model), words_of(identity.runtime));
  Figures figures;
  auto& lists = tables_->rules.hardware;
  auto list = lists.find(kind_of(identity));
  if (list == lists.end()) list = lists.find(words_of(name_of(identity.type)));
  if (list == lists.end()) return figures;
  for (auto& [rule, given] : list->second) {
    if (rule.apply(text)) figures.complete_from(given);
  }
  return figures;
}

DeviceInfo IdentityRules::completed(DeviceInfo device) const {
  const Figures figures = figures_of(identify(device.strings));
  device.hardware = figures.hardware(device.strings.type);
  device.extensions = extensions_in(figures.typical_extensions());
  return device;
}

Hardware hardware_of(const DeviceStrings& strings) {
  const IdentityRules rules(Settings::from_environment().database_dir);
  return rules.figures_of(rules.identify(strings)).hardware(strings.type);
}

DeviceType IdentityRules::guess_type(const DeviceStrings& strings) const {
  const std::lock_guard lock(tables_->mutex);
  const auto type =
      first_result(tables_->rules.types, words_of(strings.name + " " + strings.vendor));
  return type ? parse_device_type(*type) : DeviceType::gpu;
}

std::string model_of(const Identity& identity, const DeviceLimits& limits) {
  const bool names_instruction_set = identity.model.ends_with(')');
  if (!identity.anonymous || identity.type != DeviceType::cpu || names_instruction_set) {
    return identity.model;
  }
  switch (limits.vector_bytes) {
    case 64: return identity.model + " (AVX-512)";
    case 32: return identity.model + " (AVX2)";
    default: return identity.model;
  }
}

std::string display_name(const DeviceStrings& strings) {
  return std::string(
      trimmed(trimmed(strings.board_name).empty() ? strings.name : strings.board_name));
}

std::string to_string(const Identity& identity) {
  return fmt::format("{} {}, {}, {}, {}", identity.vendor, name_of(identity.type),
                     identity.architecture, identity.model, identity.runtime);
}

}  // namespace temper::impl
