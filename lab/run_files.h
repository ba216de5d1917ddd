#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <vector>

// What one process leaves in its folder.

namespace lab {

constexpr double kNotMeasured = std::numeric_limits<double>::quiet_NaN();

constexpr const char* kCommandFile = "command.json";
constexpr const char* kOutputFile = "stdout.txt";
constexpr const char* kErrorsFile = "stderr.txt";
constexpr const char* kLogFile = "gc.log";
constexpr const char* kStatisticsFile = "statistics.json";
constexpr const char* kRequestsFile = "requests.csv";

/// Facts about a build and a machine, by name.
using Provenance = std::map<std::string, std::string>;

struct Statistics {
  std::vector<double> pauses_ms;  ///< Their lengths, once those that overlap are merged.
  double allocated_bytes = kNotMeasured;
  double surviving_bytes = kNotMeasured;
  double metadata_bytes = kNotMeasured;
  Provenance provenance;
};

/// Nothing if the file is missing or cut short.
std::optional<Statistics> read_statistics(const std::filesystem::path& file);

struct RequestTimes {
  std::vector<double> service_ms;  ///< From each request's start to its end.
  std::vector<double> latency_ms;  ///< From when it was due to its end.
};

/// Adds the requests in the file, if there is one.
void read_requests(const std::filesystem::path& file, RequestTimes& times);

/// Tells different contents apart.
std::string digest(const std::filesystem::path& file);

bool file_mentions(const std::filesystem::path& file, std::string_view word);

}  // namespace lab
