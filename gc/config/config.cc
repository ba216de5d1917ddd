#include "gc/config/config.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "gc/config/data_directory.h"
#include "gc/config/names.h"

namespace gc {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

void read_heap(const JsonValue& heap, Config& config) {
  heap.allow_keys({"initial", "max"});
  if (auto size = heap.find("initial")) config.initial_heap = static_cast<size_t>(kInitialHeap.read(*size));
  if (auto size = heap.find("max")) config.max_heap = static_cast<size_t>(kMaxHeap.read(*size));
  if (config.max_heap != 0 && config.initial_heap > config.max_heap) {
    heap.at("initial").fail(fmt::format(R"("initial" must be at most "max", {})", format_size(config.max_heap)));
  }
}

void read_options(const JsonValue& options, Config& config) {
  options.allow_keys(names_of(config.collector->options, &Option::name),
                     fmt::format("{} option", config.collector->name));
  for (const Option& option : config.collector->options) {
    if (auto value = options.find(option.name)) config.options[option.name] = option.read(*value);
  }
}

Json json_of(const Option& option, double value) {
  switch (option.type) {
    case OptionType::flag:
      return value != 0;
    case OptionType::number:
      return value;
    case OptionType::choice:
      return option.format(value);
    default:
      return static_cast<int64_t>(value);
  }
}

std::map<std::string, fs::path> preset_files() {
  std::map<std::string, fs::path> files;
  std::optional<fs::path> data = find_data_directory();
  if (!data) return files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(*data / "configs", ignored)) {
    if (file.extension() == ".json") files.emplace(file.stem(), file);
  }
  return files;
}

Config read_file(const fs::path& file) { return read_config(JsonValue::read_file(file), file.stem()); }

Config load_preset(const std::string& name) {
  std::map<std::string, fs::path> files = preset_files();
  const CollectorInfo* collector = find_collector(name);
  if (!files.contains(name)) return {name, std::string(collector->summary), collector};
  Config config = read_file(files.at(name));
  if (collector == nullptr || collector == config.collector) return config;
  throw InputError(fmt::format(R"("{}" names both a collector and a preset of {}; rename the collector)", name,
                               config.collector->name));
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

std::string write_config(const Config& config) {
  Json json = {{"name", config.name}, {"collector", config.collector->name}};
  if (config.initial_heap != 0) json["heap"]["initial"] = config.initial_heap;
  if (config.max_heap != 0) json["heap"]["max"] = config.max_heap;
  for (const Option& option : config.collector->options) {
    auto given = config.options.find(option.name);
    if (given != config.options.end()) json["options"][std::string(option.name)] = json_of(option, given->second);
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool names_a_file(std::string_view word) {
  return word.find('/') != std::string_view::npos || essence_of_name(word).ends_with(".json");
}

Config load_config(const std::string& name_or_file, std::string_view place) {
  if (names_a_file(name_or_file)) return read_file(name_or_file);
  std::vector<std::string> presets = preset_names();
  if (const std::string* preset = find_named(presets, name_or_file)) return load_preset(*preset);
  if (std::error_code ignored; fs::is_regular_file(name_or_file, ignored)) return read_file(name_or_file);
  throw InputError(fmt::format("{}: {}", place, unknown_choice("config", name_or_file, presets)));
}

std::vector<std::string> preset_names() {
  std::set<std::string> names;
  for (const CollectorInfo& collector : collectors()) names.emplace(collector.name);
  for (const auto& [name, file] : preset_files()) names.insert(name);
  return {names.begin(), names.end()};
}

}  // namespace gc
