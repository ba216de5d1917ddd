#pragma once

#include "vm/tools/requests.h"

// The diagnostic commands: one table for jcmd and for the DiagnosticCommand MBean.

namespace vm::tools {

enum class Caller : uint8_t { attach, bean };

struct Command {
  /// What a caller through the bean needs under a security manager. An `attach_only` command writes files or opens
  /// ports, and the bean, whose caller may be on another machine, does not offer it.
  enum class Access : uint8_t { monitor, control, properties, attach_only };

  bool is_open_to(Caller caller) const { return caller == Caller::attach || access != Access::attach_only; }

  const char* name;
  const char* description;
  const char* impact;
  Access access;
  std::string (*run)(const Arguments& arguments, Caller caller);
  std::vector<Parameter> parameters{};
};

/// By name.
const std::vector<Command>& commands();

/// Both throw std::invalid_argument for the user's mistakes. A command may also throw gc::InputError or
/// JavaException.
const Command& find_command(std::string_view name, Caller caller);
std::string run_command(std::string_view line, Caller caller);

}  // namespace vm::tools
