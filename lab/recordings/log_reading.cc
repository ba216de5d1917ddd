#include "lab/recordings/log_reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <fstream>

#include "gc/config/input.h"

namespace lab {

void LogReading::for_each_line(const std::function<void(std::string_view)>& take) {
  std::ifstream in(file_);
  for (std::string text; std::getline(in, text);) {
    // As in a log that was copied from a web page.
    if (text.find('\xc2') != std::string::npos) boost::replace_all(text, "\u00a0", " ");
    std::string_view line = text;
    // Later ones may be the program's own output.
    if (++line_number_ == 1 && (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff") || line.find('\0') < 2)) {
      fail("this is UTF-16, as PowerShell's > writes it; save the file as UTF-8");
    }
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    for (size_t end = 0; !line.empty(); line.remove_prefix(std::min(end + 1, line.size()))) {
      end = std::min(line.find('\r'), line.size());
      std::string_view part = line.substr(0, end);
      take(part.substr(0, part.find_last_not_of(" \t") + 1));
    }
  }
}

void LogReading::fail(std::string_view message) const {
  throw gc::InputError(fmt::format("{}:{}: {}", file_.string(), line_number_, message));
}

void LogReading::add_pause(std::string_view kind, double start, double duration) {
  // Pauses never overlap, whatever rounded times say.
  Recording::Pause& pause = recording.add_pause(kind, "", std::max(0.0, start), duration, INFINITY);
  for (const auto& [name, ms] : phases_) recording.add_phase(pause, name, ms);
  phases_.clear();
}

void LogReading::drop_last_pause() {
  recording.pauses.pop_back();
  unstopped_ = std::min(unstopped_, recording.pauses.size());
}

void LogReading::add_stall(double start, double duration) {
  if (std::isnan(start + duration)) return;
  stalls_.push_back({start, start + duration});
}

void LogReading::add_stop(double end, double duration, double resolution) {
  auto& pauses = recording.pauses;
  size_t first = pauses.size();
  double rest = duration;
  while (first > unstopped_ && pauses[first - 1].start > end - duration - 2 * resolution) {
    first--;
    rest -= pauses[first].end - pauses[first].start;
  }
  unstopped_ = pauses.size();
  if (first == pauses.size() || !(rest > 0)) return;
  if (pauses[first].last_phase == 0) recording.add_phase(pauses[first], "", pauses[first].end - pauses[first].start);
  recording.add_phase(pauses[first], "Safepoint", rest);
  pauses[first].start -= rest;
  for (size_t i = first; i < pauses.size(); i++) {
    double late = std::max(0.0, (i == 0 ? 0 : pauses[i - 1].end) - pauses[i].start);
    pauses[i].start += late;
    pauses[i].end += late;
  }
}

void LogReading::add_sizes(double start, double end, double before, double after, double capacity) {
  if (std::isnan(start + before + after)) return;
  recording.occupancy_between_pauses.push_back({std::max(0.0, start), before});
  recording.occupancy_between_pauses.push_back({end, after});
  recording.heap_bytes = std::fmax(recording.heap_bytes, capacity);
}

void LogReading::add_cpu_time(double seconds) {
  recording.pause_cpu_ms = std::fmax(recording.pause_cpu_ms, 0) + std::fmax(seconds * 1000, 0);
  if (!recording.pauses.empty()) recording.pauses.back().cpu_ms += static_cast<float>(std::fmax(seconds * 1000, 0));
}

Recording LogReading::finish() {
  if (!recording.pauses.empty()) {
    if (recording.collector.empty()) recording.collector = "hotspot";
    recording.wall_ms = std::max(recording.wall_ms, recording.pauses.back().end);
  }
  for (auto [start, end] : stalls_) recording.add_pause(Recording::kStall, "", start, end - start, -INFINITY);
  return std::move(recording);
}

Recording read_log(const std::filesystem::path& file) {
  Recording unified = read_unified_log(file);
  if (!unified.pauses.empty()) return unified;
  Recording classic = read_classic_log(file);
  if (!classic.collector.empty()) return classic;
  if (!unified.collector.empty()) return unified;
  throw gc::InputError(file.string() +
                       " is neither a statistics file nor a GC log; write one with -Xlog:gc*:FILE or -Xloggc:FILE");
}

}  // namespace lab
