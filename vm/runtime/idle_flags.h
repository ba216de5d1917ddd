#pragma once

#include <string>
#include <string_view>
#include <vector>

// HotSpot's flags that steer nothing in gclab. They are accepted, so that a start script runs unchanged.

namespace vm {

/// Whether this is one of them. If it asks for anything but what gclab does anyway, one line on standard error says why
/// it does nothing. Throws gc::InputError for a flag that must not be ignored.
bool accept_idle_flag(std::string_view flag);

/// To suggest for a mistyped flag.
std::vector<std::string> idle_flag_names();

}  // namespace vm
