#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gc/config/log_level.h"

namespace gc {

class Settings;

std::string_view name_of(LogLevel level);

/// One destination of the log: which lines go there, and with what in front of them.
struct LogOutput {
  /// As in "gc+heap*=debug".
  struct Selector {
    std::vector<std::string> tags;
    bool wildcard = false;  ///< Lines with further tags match too.
    LogLevel level = LogLevel::info;
  };

  static constexpr std::string_view kFilePrefix = "file=";

  std::vector<Selector> selectors{};
  bool classic = false;                ///< Whether it takes the lines of -XX:+PrintGC and its kin.
  std::string destination = "stdout";  ///< "stdout", "stderr", or kFilePrefix and a path.
  std::vector<std::string> decorators = {"uptime", "level", "tags"};
  size_t file_count = 5;         ///< How many earlier files are kept. With 0, a file is overwritten.
  size_t file_bytes = 20 << 20;  ///< A file this large is set aside, and a new one begun; 0 is never.

  /// Reads -Xlog[:[what][:[output][:[decorators][:options]]]]. Throws InputError.
  static LogOutput parse(std::string_view flag);

  /// Takes in a later flag for the same destination.
  void merge(const LogOutput& later);

  /// `tags` is a line's tags, as in "gc,heap". The last selector that matches them decides.
  bool selects(std::string_view tags, LogLevel level) const;
};

/// Whether this is -Xlog, -Xloggc or another that no -XX flag stands for.
bool is_log_flag(std::string_view flag);

/// All that the flags ask for, each with a destination of its own. Throws InputError.
std::vector<LogOutput> choose_log_outputs(const Settings& settings);

/// What -Xlog:help prints.
std::string log_help();

}  // namespace gc
