#include "gc/config/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gc/config/data_directory.h"

namespace gc {
namespace {

void read_heap(const JsonValue& heap, Config& config) {
  heap.allow_keys({"initial", "max"});
  if (auto size = heap.find("initial")) config.initial_heap = static_cast<size_t>(kInitialHeap.read(*size));
  if (auto size = heap.find("max")) config.max_heap = static_cast<size_t>(kMaxHeap.read(*size));
  if (config.max_heap != 0 && config.initial_heap > config.max_heap) {
    heap.at("initial").fail(fmt::format(R"("initial" must be at most "max", {})", format_size(config.max_heap)));
  }
}

void read_options(const JsonValue& options, Config& config) {
  std::vector<std::string> names;
  names.reserve(config.collector->options.size());
  for (const Option& option : config.collector->options) names.emplace_back(option.name);
  options.allow_keys(names, fmt::format("{} option", config.collector->name));
  for (const Option& option : config.collector->options) {
    if (auto value = options.find(option.name)) config.options[option.name] = option.read(*value);
  }
}

}  // namespace

Config read_config(const JsonValue& json, const std::string& name) {
  json.allow_keys({"collector", "description", "heap", "options", "name"});
  Config config{.name = name, .description = ""};
  config.collector = find_collector(json.at("collector").as_choice("collector", collector_names()));
  config.description = config.collector->summary;
  if (auto own_name = json.find("name")) config.name = own_name->as_string();
  if (auto description = json.find("description")) config.description = description->as_string();
  if (auto heap = json.find("heap")) read_heap(*heap, config);
  if (auto options = json.find("options")) read_options(*options, config);
  return config;
}

Config load_config(const std::string& name_or_file, std::string_view place) {
  std::filesystem::path file = name_or_file;
  std::error_code ignored;
  if (!file.has_parent_path() && file.extension() != ".json") {
    std::filesystem::path preset = data_directory() / "configs" / (name_or_file + ".json");
    if (std::filesystem::exists(preset, ignored)) {
      file = preset;
    } else if (const CollectorInfo* collector = find_collector(name_or_file)) {
      return {name_or_file, std::string(collector->summary), collector};
    } else if (!std::filesystem::is_regular_file(file, ignored)) {
      throw InputError(fmt::format("{}: {}", place, unknown_choice("config", name_or_file, preset_names())));
    }
  }
  return read_config(JsonValue::read_file(file), file.stem());
}

std::vector<std::string> preset_names() {
  std::set<std::string> names;
  for (const CollectorInfo& collector : collectors()) names.emplace(collector.name);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(data_directory() / "configs", ignored)) {
    if (entry.path().extension() == ".json") names.insert(entry.path().stem());
  }
  return {names.begin(), names.end()};
}

}  // namespace gc
