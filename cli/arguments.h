#pragma once

#include <map>
#include <optional>

#include "cli/commands.h"

namespace cli {

struct Option {
  const char* name;
  const char* value;  ///< As "FILE", or null if it takes none.
  const char* help;
  bool repeats = false;
};

struct Syntax {
  const char* command;
  const char* operand;  ///< As "WORKLOAD", as "FILE..." if it takes several, or null if it takes none.
  const char* usage;    ///< What follows the operand in the help.
  std::vector<Option> options;
};

/// The words of one command, taken apart.
class Arguments {
 public:
  /// Nothing if the user asked for help, which it prints. Throws InputError.
  static std::optional<Arguments> parse(const Syntax& syntax, const Words& words);

  const std::string& operand() const { return operand_; }
  Words operands() const { return values(""); }
  bool has(const std::string& option) const { return values_.contains(option); }
  std::optional<std::string> value(const std::string& option) const;
  Words values(const std::string& option) const;

 private:
  std::string operand_;
  std::map<std::string, Words> values_;
};

}  // namespace cli
