#pragma once

#include <string>
#include <vector>

#include "gc/config/flag.h"

// The places that the VM's options come from. The JDK's launcher has read JDK_JAVA_OPTIONS and @files already.

namespace vm {

struct GivenOption {
  std::string text;
  gc::FlagOrigin origin;
};

/// In HotSpot's order, in which the later wins: the file of -XX:Flags, JAVA_TOOL_OPTIONS, `arguments`, _JAVA_OPTIONS.
/// A -XX:VMOptionsFile gives way to the options in its file. Throws gc::InputError.
std::vector<GivenOption> gather_options(const std::vector<std::string>& arguments);

}  // namespace vm
