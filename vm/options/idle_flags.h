#pragma once

#include "gc/config/hotspot_flags.h"

// HotSpot's flags that steer nothing in gclab. They are accepted, so that a start script runs unchanged.

namespace vm {

/// What HotSpot's table has for an option as it was typed, or null.
const gc::HotSpotFlag* find_idle_flag(std::string_view option);

/// Adds the option's value to `given`, for tools to read back. If it asks for anything but what gclab does anyway, one
/// line on standard error says why it does nothing. Throws gc::InputError if it is malformed, or must not be ignored.
void accept_idle_flag(std::string_view option, gc::FlagOrigin origin, std::vector<gc::Flag>& given);

/// To suggest for a mistyped flag.
std::vector<std::string> idle_flag_names();

}  // namespace vm
