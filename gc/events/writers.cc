#include "gc/events/writers.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

namespace gc {
namespace {

OutputFile open_log(const std::string& destination) {
  if (destination == "stdout") return {stdout, "standard output"};
  if (destination == "stderr") return {stderr, "standard error"};
  std::string path = destination.substr(destination.find('=') + 1);
  boost::replace_first(path, "%p", std::to_string(getpid()));
  boost::replace_first(path, "%t", fmt::format("{:%Y-%m-%d_%H-%M-%S}", fmt::localtime(std::time(nullptr))));
  return {path, "log"};
}

}  // namespace

std::vector<std::shared_ptr<Listener>> open_writers(const Settings& settings, const Journal& clock) {
  std::vector<OutputFile> files;
  for (const LogOutput& output : settings.logs()) files.push_back(open_log(output.destination));
  if (!settings.statistics_file().empty()) files.emplace_back(settings.statistics_file(), "statistics");
  if (!settings.heap_map_file().empty()) files.emplace_back(settings.heap_map_file(), "heap map");
  for (size_t i = 0; i < files.size(); i++) {
    for (size_t j = 0; j < i; j++) files[i].require_distinct_from(files[j]);
  }

  // Only now, so that a mistake in one name costs no other file its contents.
  for (OutputFile& file : files) file.truncate();
  std::vector<std::shared_ptr<Listener>> writers;
  if (!settings.heap_map_file().empty()) {
    writers.push_back(make_heap_map_writer(settings, std::move(files.back()), clock));
    files.pop_back();
  }
  for (size_t i = 0; i < files.size(); i++) {
    writers.push_back(i < settings.logs().size()
                          ? make_log_writer(settings, settings.logs()[i], std::move(files[i]), clock)
                          : make_statistics_writer(settings, std::move(files[i]), clock));
  }
  return writers;
}

}  // namespace gc
