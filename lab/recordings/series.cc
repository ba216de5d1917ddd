// Tells statistics files from logs, and finds the logs that are parts of one run.

#include <algorithm>
#include <cmath>
#include <regex>
#include <utility>

#include "gc/config/input.h"
#include "lab/recordings/input_file.h"
#include "lab/recordings/log_reading.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// A file's name, apart from what rotation adds: "gc.log" and 3 from "gc.log.3.current" or "gc.log.3.gz".
struct RotatedName {
  explicit RotatedName(const fs::path& file) {
    static const std::regex kPattern(R"((.*?)(?:[.-](\d{1,14}))?(?:\.current)?(?:\.gz)?)");
    std::string name = file.filename();
    std::smatch match;
    if (!std::regex_match(name, match, kPattern)) return;
    family = fs::absolute(file).parent_path().lexically_normal() / match.str(1);
    if (match[2].matched) number = std::stod(match[2]);
  }

  std::string family;
  double number = kNotMeasured;
};

bool differ_only_in_digits(std::string first, std::string second) {
  for (std::string* name : {&first, &second}) std::erase_if(*name, [](char c) { return c >= '0' && c <= '9'; });
  return first == second;
}

/// The files of one run so far.
struct Series {
  RecordedRun run;
  Extent extent;

  bool is_continued_by(const Series& next) const {
    constexpr double kSlackMs = 1000;
    constexpr double kClockDrift = 0.01;
    const Extent& after = next.extent;
    double gap = after.first_ms - extent.last_ms;
    if (after.starts_run || !(gap > -kSlackMs) || after.last_ms < extent.last_ms) return false;
    if (std::abs(after.vm_start_ms - extent.vm_start_ms) > kSlackMs + kClockDrift * (after.last_ms - extent.last_ms)) {
      return false;
    }
    RotatedName name(run.files.back());
    RotatedName next_name(next.run.files[0]);
    bool is_near = gap <= kSlackMs + 2 * std::fmax(extent.longest_gap_ms, after.longest_gap_ms);
    if (!std::isnan(extent.greatest_id + after.least_id)) {
      bool numbers_go_on = after.least_id <= extent.greatest_id + 1 && after.greatest_id >= extent.least_id;
      return numbers_go_on && (is_near || name.family == next_name.family);
    }
    if (name.family == next_name.family && std::abs(name.number - next_name.number) == 1) return true;
    return is_near && !extent.ends_run && differ_only_in_digits(name.family, next_name.family);
  }

  void add(const Series& next) {
    run.files.push_back(next.run.files[0]);
    run.recording = {};
    Extent before = std::exchange(extent, next.extent);
    extent.starts_run = before.starts_run;
    extent.least_id = std::fmin(before.least_id, extent.least_id);
    extent.greatest_id = std::fmax(before.greatest_id, extent.greatest_id);
    extent.longest_gap_ms = std::fmax(before.longest_gap_ms, extent.longest_gap_ms);
  }
};

bool starts_like_json(const fs::path& file) {
  InputFile input(file);
  std::string_view head = input.read();
  return head.substr(std::min(head.find_first_not_of("\xef\xbb\xbf \t\r\n"), head.size())).starts_with('{');
}

/// A log may start with a brace too: its own, or that of a program that prints JSON.
Log read_either(const fs::path& file) {
  if (!starts_like_json(file)) return read_any_log({&file, 1});
  try {
    return {read_statistics(file), {.starts_run = true, .ends_run = true}};
  } catch (const gc::InputError&) {
    Log log = read_any_log({&file, 1});
    if (log.recording.collector.empty()) throw;
    return log;
  }
}

void require_known(const Log& log, const fs::path& file) {
  if (!log.recording.collector.empty() || log.extent.starts_run) return;
  if (InputFile(file).read().empty()) throw gc::InputError(file.string() + " is empty");
  if (log.extent.ends_run)
    throw gc::InputError(file.string() + " shows the heap at exit, but no collection and no time");
  throw gc::InputError(file.string() +
                       " is neither a statistics file nor a GC log in a format of HotSpot's; write one with "
                       "-Xlog:gc*:FILE or -Xloggc:FILE");
}

/// As the file that a rotation has only just begun, or that has only the heap at exit.
bool is_blank_part(const Log& log, const fs::path& file, Files all) {
  if (!std::isnan(log.extent.first_ms) || log.extent.starts_run) return false;
  if (log.recording.collector.empty() && !log.extent.ends_run && !InputFile(file).read().empty()) return false;
  std::string family = RotatedName(file).family;
  return std::ranges::any_of(all, [&](const fs::path& other) {
    return other != file && differ_only_in_digits(RotatedName(other).family, family);
  });
}

/// For a run that is taken up in the middle, after another in files of the same name.
void note_break(const std::vector<RecordedRun>& earlier, RecordedRun& run) {
  std::string family = RotatedName(run.files[0]).family;
  auto found = std::find_if(earlier.rbegin(), earlier.rend(),
                            [&](const RecordedRun& each) { return RotatedName(each.files.back()).family == family; });
  if (found == earlier.rend()) return;
  run.recording.caveats.push_back("does not go on where " + found->files.back().filename().string() +
                                  " ends, so it counts as another run; a file between them may be missing");
}

}  // namespace

Recording read_log(const fs::path& file) {
  Log log = read_any_log({&file, 1});
  require_known(log, file);
  return std::move(log.recording);
}

Recording read_recording(const fs::path& file) { return std::move(read_recordings({file})[0].recording); }

std::vector<RecordedRun> read_recordings(const std::vector<fs::path>& files) {
  std::vector<Series> parts;
  for (const fs::path& file : files) {
    Log log = read_either(file);
    if (is_blank_part(log, file, files) && (!parts.empty() || &file != &files.back())) continue;
    require_known(log, file);
    parts.push_back({{{file}, std::move(log.recording)}, log.extent});
  }
  std::ranges::sort(parts, {}, [](const Series& part) {
    return std::pair(std::fmax(part.extent.first_ms, 0), std::fmax(part.extent.last_ms, 0));
  });
  std::vector<Series> all;
  for (Series& part : parts) {
    Series* nearest = nullptr;
    for (Series& series : all) {
      if (series.is_continued_by(part) && (nearest == nullptr || series.extent.last_ms > nearest->extent.last_ms)) {
        nearest = &series;
      }
    }
    if (nearest != nullptr) {
      nearest->add(part);
      part.run.recording = {};
    } else {
      all.push_back(std::move(part));
    }
  }
  std::vector<RecordedRun> runs;
  for (Series& series : all) {
    // An event may begin in one file and end in the next.
    if (series.run.files.size() > 1) series.run.recording = read_any_log(series.run.files).recording;
    if (!series.extent.starts_run) note_break(runs, series.run);
    runs.push_back(std::move(series.run));
  }
  return runs;
}

}  // namespace lab
