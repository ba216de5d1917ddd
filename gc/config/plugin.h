#pragma once

#include "gc/config/plugin_source.h"
#include "gc/config/registry.h"

// A plug-in is a collector's source file, compiled on first use. It is linked with a copy of its own of the parts of
// this library that it calls. So its calls are as direct as a built-in collector's, it registers apart from those, and
// one compiled file serves gclab, the VM and any other host, none of which exports a symbol. The price is a rule: what
// a collector shares with its host is reached through the heap, and is never a global variable.

namespace gc {

/// The one collector that the source registers. It stays loaded until the process ends. Throws InputError.
const CollectorInfo& load_plugin(const PluginSource& source);

}  // namespace gc
