#pragma once

#include <memory>

#include "gc/config/settings.h"
#include "gc/events/journal.h"
#include "gc/output/output_file.h"

namespace gc {

class Log;
class HeapContext;

struct Writers {
  std::shared_ptr<Log> log;
  std::vector<std::shared_ptr<Listener>> listeners{};
};

/// The listeners that write the logs and the statistics that the heap's settings ask for. Throws InputError.
Writers open_writers(const HeapContext& heap);

/// Writes the log of HotSpot 17.
std::shared_ptr<Listener> make_unified_writer(const HeapContext& heap, Log& log);

/// Writes the log of HotSpot 8.
std::shared_ptr<Listener> make_classic_writer(const HeapContext& heap, Log& log);

std::shared_ptr<Listener> make_statistics_writer(const Settings& settings, OutputFile file, const Journal& clock);

std::shared_ptr<Listener> make_heap_map_writer(const Settings& settings, OutputFile file, const Journal& clock);

}  // namespace gc
