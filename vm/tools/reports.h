#pragma once

#include <string>

#include "vm/core/class.h"

// The texts that tools ask for, in HotSpot's formats. For a running thread.

namespace vm::tools {

/// A system property as it was at the start, or "".
std::string initial_property(const std::string& key);
/// The options on the command line.
std::string vm_arguments();
/// As in "java.base@17.0.15". Empty for an unnamed module.
std::string module_text(const Class& type);

/// Both as properties files.
std::string system_properties();
std::string agent_properties();

std::string version_report();
std::string command_line_report();
std::string heap_report();
std::string class_histogram(bool collects_first);
std::string class_loader_report();
std::string finalizer_report();

/// Real UTF-8, which the VM's own text is not.
std::string standard_utf8(Handle string);

}  // namespace vm::tools
