#include "lab/run_files.h"

#include <charconv>
#include <cmath>
#include <fstream>

namespace lab {

double measured_from_ms(const std::filesystem::path& folder) {
  std::string mark = text_after(folder / kErrorsFile, "gclab.measured_from_ns=").value_or("");
  double nanoseconds = kNotMeasured;
  std::from_chars(mark.data(), mark.data() + mark.size(), nanoseconds);
  return nanoseconds / 1e6;
}

std::optional<Recording> read_run(const std::filesystem::path& folder) {
  bool has_statistics = std::filesystem::exists(folder / kStatisticsFile);
  if (!has_statistics && !std::filesystem::exists(folder / kLogFile)) return std::nullopt;
  Recording recording = has_statistics ? read_statistics(folder / kStatisticsFile) : read_log(folder / kLogFile);
  double begin = measured_from_ms(folder) - recording.clock_origin_ms;
  if (begin >= 0 && begin <= recording.wall_ms) recording.restrict_to(begin, recording.wall_ms);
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
