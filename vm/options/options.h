#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gc/config/flag.h"

namespace vm {

/// One -ea or -da. An empty `name` is the unnamed package.
struct AssertionRule {
  std::string name;
  bool is_package;
  bool enabled;
};

/// The VM's command line.
struct Options {
  /// Throws gc::InputError for an unknown or malformed option.
  static Options parse(const std::vector<std::string>& arguments);

  std::vector<std::string> arguments;   ///< As RuntimeMXBean.getInputArguments() gives them.
  std::vector<gc::FlagOrigin> origins;  ///< Of each of those.
  std::vector<std::string> heap_flags;
  std::vector<gc::Flag> flags;  ///< The VM's own, as they were at the start: core/flags.h has their present values.
  std::map<std::string, std::string> properties;  ///< Those of -D, of the module options, and the VM's own.
  std::filesystem::path java_home;
  std::vector<std::filesystem::path> boot_class_path;  ///< -Xbootclasspath/a:
  std::map<std::string, std::vector<std::filesystem::path>, std::less<>> module_patches;
  size_t stack_bytes = 0;
  size_t metaspace_bytes = 0;
  size_t max_metaspace_bytes = 0;
  bool verify = true;
  bool preview = false;
  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionRule> assertion_rules;  ///< In the order given.
};

}  // namespace vm
