#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// HotSpot's -XX flags: as users type them, and as tools list them.

namespace gc {

/// A switch, a whole number, a size in bytes, a fraction or a text.
using FlagValue = std::variant<bool, int64_t, size_t, double, std::string>;

/// Where a flag's value comes from.
enum class FlagOrigin : uint8_t { standard, command_line, environment, config_file, ergonomic, management, attach };

/// A flag and its value in a run.
struct Flag {
  std::string_view name;
  FlagValue standard;       ///< The default, which also gives the type.
  bool manageable = false;  ///< Whether a tool may change it while the program runs.
  FlagValue value = standard;
  FlagOrigin origin = FlagOrigin::standard;

  /// As "true", "1048576" or "25.000000".
  std::string value_text() const;
  /// As on a command line: "-XX:+UseTLAB" or "-XX:NewRatio=2".
  std::string text() const;
  /// Reads a value of this flag's type; a switch takes true, false, 1 and 0. Throws InputError, naming `place`.
  FlagValue parse(std::string_view text, std::string_view place) const;
};

/// Those that are not at their defaults, as on a command line, each with a space after it.
std::string changed_flags(std::vector<Flag> flags);

/// A flag taken apart: -XX:Name=value, -XX:+Name or -XX:-Name. It points into the text that it was made from.
struct FlagWords {
  std::string_view text;
  std::string_view name;
  std::optional<std::string_view> value{};
  std::optional<bool> on{};

  /// Each throws InputError if the flag was written in the other form.
  std::string_view required_value() const;
  bool required_sign() const;
};

/// The -XX flags that `text` stands for, known or not: one for -Xmx64m, two for -Xmn8m, and none for -Dkey=value.
std::vector<FlagWords> take_apart(std::string_view text);

}  // namespace gc
