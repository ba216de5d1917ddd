#pragma once

#include <memory>

#include "gc/config/settings.h"
#include "gc/events/journal.h"
#include "gc/events/output_file.h"

namespace gc {

/// The listeners that write the logs and the statistics that `settings` asks for. Throws InputError.
std::vector<std::shared_ptr<Listener>> open_writers(const Settings& settings, const Journal& clock);

/// Writes HotSpot's unified log.
std::shared_ptr<Listener> make_log_writer(const Settings& settings, const LogOutput& output, OutputFile file,
                                          const Journal& clock);

std::shared_ptr<Listener> make_statistics_writer(const Settings& settings, OutputFile file, const Journal& clock);

std::shared_ptr<Listener> make_heap_map_writer(const Settings& settings, OutputFile file, const Journal& clock);

}  // namespace gc
