#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gc {

enum class LogLevel : uint8_t { trace, debug, info, warning, error, off };

std::string_view name_of(LogLevel level);

/// One -Xlog flag: which lines go where, and with what in front of them.
struct LogOutput {
  /// As in "gc+heap*=debug".
  struct Selector {
    std::vector<std::string> tags;
    bool wildcard = false;  ///< Lines with further tags match too.
    LogLevel level = LogLevel::info;
  };

  std::vector<Selector> selectors;
  std::string destination = "stdout";  ///< "stdout", "stderr", or "file=" and a path.
  std::vector<std::string> decorators = {"uptime", "level", "tags"};

  /// Reads -Xlog[:[what][:[output][:[decorators][:options]]]]. Throws InputError.
  static LogOutput parse(std::string_view flag);

  /// `tags` is a line's tags, as in "gc,heap". The last selector that matches them decides.
  bool selects(std::string_view tags, LogLevel level) const;
};

}  // namespace gc
