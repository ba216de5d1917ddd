#include "gc/output/writers.h"

#include <algorithm>

#include "gc/heap/context.h"
#include "gc/output/log.h"

namespace gc {
namespace {

std::optional<OutputFile> open_if_named(const std::string& path, std::string_view purpose) {
  return path.empty() ? std::nullopt : std::optional<OutputFile>(std::in_place, path, purpose);
}

}  // namespace

Writers open_writers(const HeapContext& heap) {
  const Settings& settings = heap.settings;
  Writers writers{std::make_shared<Log>(settings.logs(), heap.journal)};
  std::optional<OutputFile> statistics = open_if_named(settings.statistics_file(), "statistics");
  std::optional<OutputFile> heap_map = open_if_named(settings.heap_map_file(), "heap map");

  // Only now that all are open, so that a mistake in one name costs no other file its contents.
  std::vector<const OutputFile*> files;
  if (statistics) files.push_back(&*statistics);
  if (heap_map) files.push_back(&*heap_map);
  writers.log->begin(files);
  if (heap_map) {
    heap_map->truncate();
    writers.listeners.push_back(make_heap_map_writer(settings, std::move(*heap_map), heap.journal));
  }
  if (statistics) {
    statistics->truncate();
    writers.listeners.push_back(make_statistics_writer(settings, std::move(*statistics), heap.journal));
  }
  if (std::ranges::any_of(settings.logs(), &LogOutput::classic)) {
    writers.listeners.push_back(make_classic_writer(heap, *writers.log));
  }
  // Always, since a tool may turn its lines on later. And last, since it reports a log that could not be written.
  writers.listeners.push_back(make_unified_writer(heap, *writers.log));
  return writers;
}

}  // namespace gc
