#pragma once

#include <optional>

#include "lab/recordings/recording.h"

// What one process leaves in its folder.

namespace lab {

constexpr const char* kCommandFile = "command.json";
constexpr const char* kOutputFile = "stdout.txt";
constexpr const char* kErrorsFile = "stderr.txt";
constexpr const char* kLogFile = "gc.log";
constexpr const char* kStatisticsFile = "statistics.json";
constexpr const char* kRequestsFile = "requests.csv";
/// Its row of runs.csv. It is written last, so the run is over if it is there.
constexpr const char* kRowFile = "run.csv";

/// The measured phase of the statistics, or else of the log. Nothing if there is neither. Throws InputError.
std::optional<Recording> read_run(const std::filesystem::path& folder);

struct RequestTimes {
  std::vector<double> service_ms;  ///< From each request's start to its end.
  std::vector<double> latency_ms;  ///< From when it was due to its end.
};

/// Adds the requests in the file, if there is one.
void read_requests(const std::filesystem::path& file, RequestTimes& times);

/// The last lines of the run's standard error, without gclab's markers. They tell why it failed.
std::vector<std::string> last_errors(const std::filesystem::path& folder, size_t lines = 5);

/// What follows `words` on the first line that has them.
std::optional<std::string> text_after(const std::filesystem::path& file, std::string_view words);

}  // namespace lab
