#include "lab/run_files.h"

#include <cmath>
#include <fstream>

#include "lab/standard_error.h"

namespace lab {

std::optional<Recording> read_run(const std::filesystem::path& folder) {
  bool has_statistics = std::filesystem::exists(folder / kStatisticsFile);
  if (!has_statistics && !std::filesystem::exists(folder / kLogFile)) return std::nullopt;
  Recording recording = has_statistics ? read_statistics(folder / kStatisticsFile) : read_log(folder / kLogFile);
  if (!has_statistics && std::filesystem::exists(folder / kRowFile) && !text_after(folder / kRowFile, ",format,")) {
    recording.use_format_1();
  }
  StandardError errors(folder / kErrorsFile);
  errors.read_to_end();
  double from = errors.markers().from_ms - recording.clock_origin_ms;
  double to = errors.markers().to_ms - recording.clock_origin_ms;
  if (from >= 0 && (to > from || from <= recording.wall_ms)) recording.restrict_to(from, to > from ? to : INFINITY);
  return recording;
}

void read_requests(const std::filesystem::path& file, RequestTimes& times) {
  std::ifstream in(file);
  std::string header;
  std::getline(in, header);
  char comma = 0;
  for (int64_t due = 0, start = 0, end = 0; in >> due >> comma >> start >> comma >> end;) {
    times.service_ms.push_back((end - start) / 1e6);
    times.latency_ms.push_back((end - due) / 1e6);
  }
}

std::vector<std::string> last_errors(const std::filesystem::path& folder, size_t lines) {
  constexpr size_t kLongestLine = 300;
  std::vector<std::string> last;
  std::ifstream in(folder / kErrorsFile);
  for (std::string line; std::getline(in, line);) {
    // A stack trace would push out the exception that it belongs to.
    if (line.empty() || line.starts_with("gclab.") || line.starts_with("\tat ") || line.starts_with("\t... ")) continue;
    last.push_back(line.substr(0, kLongestLine));
    if (last.size() > lines) last.erase(last.begin());
  }
  return last;
}

std::optional<std::string> text_after(const std::filesystem::path& file, std::string_view words) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (size_t at = line.find(words); at != std::string::npos) return line.substr(at + words.size());
  }
  return std::nullopt;
}

}  // namespace lab
