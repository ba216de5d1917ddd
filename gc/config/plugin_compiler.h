#pragma once

#include "gc/config/plugin_source.h"

namespace gc {

/// The shared library of a plug-in, in the cache. It is compiled unless the cache has one of the same source, headers,
/// compiler and gclab. Warnings go to standard error. Throws InputError, with the compiler's messages.
std::filesystem::path compiled_library(const PluginSource& source);

}  // namespace gc
