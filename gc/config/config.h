#pragma once

#include <filesystem>
#include <map>

#include "gc/config/json_file.h"
#include "gc/config/registry.h"

namespace gc {

inline constexpr Option kInitialHeap{"initial", OptionType::size,    kMinHeapBytes,    kMaxHeapBytes,
                                     0,         "The heap at first", "InitialHeapSize"};
inline constexpr Option kMaxHeap{"max", OptionType::size,   kMinHeapBytes, kMaxHeapBytes,
                                 0,     "The heap at most", "MaxHeapSize"};

/// A choice of collector, heap and options, as a file gives it.
struct Config {
  std::string name{};  ///< The file's, without its folder, and without an ending of .json.
  std::string description{};
  const CollectorInfo* collector = nullptr;
  size_t initial_heap = 0;                       ///< 0 if not given.
  size_t max_heap = 0;                           ///< 0 if not given.
  std::map<std::string_view, double> options{};  ///< Those that were given.
};

/// A plug-in's path is relative to `folder`. Throws InputError.
Config read_config(const JsonValue& json, const std::string& name, const std::filesystem::path& folder = {});

/// The one spelling of a config, as a line of JSON that read_config reads. It holds all of a plug-in's source.
std::string write_config(const Config& config);

/// Whether a word that may be a name, such as a preset's or a workload's, stands for a file instead.
bool names_a_file(std::string_view word);

/// The config of a preset, of a collector with its defaults, in a JSON file, or of a plug-in's source file.
/// Throws InputError, naming `place`.
Config load_config(const std::string& name_or_file, std::string_view place);

/// What load_config takes besides files: each configs/*.json, and each collector that has no such file.
std::vector<std::string> preset_names();

}  // namespace gc
