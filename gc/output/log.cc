#include "gc/output/log.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace gc {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::chrono::nanoseconds nanoseconds(double ms) { return std::chrono::nanoseconds(static_cast<int64_t>(ms * 1e6)); }

bool is_standard_output(const LogOutput& output) { return output.destination == "stdout"; }

}  // namespace

Log::Log(std::span<const LogOutput> outputs, const Journal& clock) : clock_(clock) {
  for (const LogOutput& output : outputs) outputs_.push_back({output, LogFile(output)});
}

void Log::begin(std::span<const OutputFile* const> others) {
  std::vector<const OutputFile*> files;
  files.reserve(outputs_.size() + others.size());
  for (const Output& output : outputs_) files.push_back(&output.file.file());
  files.insert(files.end(), others.begin(), others.end());
  for (size_t i = 0; i < files.size(); i++) {
    for (size_t j = 0; j < i; j++) files[i]->require_distinct_from(*files[j]);
  }
  for (Output& output : outputs_) output.file.begin();
}

bool Log::is_on(std::string_view tags, LogLevel level) const {
  std::scoped_lock lock(mutex_);
  return std::ranges::any_of(outputs_, [&](const Output& output) { return output.choice.selects(tags, level); });
}

void Log::write(std::string_view tags, std::string text, LogLevel level) {
  write(std::array{Line{clock_.now_ms(), tags, level, std::move(text)}});
}

void Log::write(std::span<const Line> lines) {
  std::scoped_lock lock(mutex_);
  for (Output& output : outputs_) {
    std::string text;
    for (const Line& line : lines) {
      if (output.choice.selects(line.tags, line.level)) text += decorated(output, line);
    }
    if (!text.empty()) output.file.write(text);
  }
}

void Log::write_classic(std::string_view text) {
  std::scoped_lock lock(mutex_);
  for (Output& output : outputs_) {
    bool is_muted = classic_is_muted_ && is_standard_output(output.choice);
    if (output.choice.classic && !is_muted && !text.empty()) output.file.write(text);
  }
}

void Log::configure(std::string_view flag) {
  std::scoped_lock lock(mutex_);
  if (flag == "-Xlog:disable") {
    for (Output& output : outputs_) output.choice.selectors.clear();
    return;
  }
  LogOutput choice = LogOutput::parse(flag);
  for (Output& output : outputs_) {
    if (output.choice.destination == choice.destination) return output.choice.merge(choice);
  }
  LogFile file(choice);
  for (const Output& output : outputs_) file.file().require_distinct_from(output.file.file());
  file.begin();
  outputs_.push_back({choice, std::move(file)});
}

bool Log::is_verbose(Topic topic) const {
  std::scoped_lock lock(mutex_);
  return std::ranges::any_of(outputs_, [&](const Output& output) {
    bool is_classic = topic == Topic::gc && output.choice.classic && !classic_is_muted_;
    return is_standard_output(output.choice) &&
           (is_classic || output.choice.selects(topic == Topic::gc ? "gc" : "class,load", LogLevel::info));
  });
}

void Log::set_verbose(Topic topic, bool on) {
  std::string decorators;
  {
    std::scoped_lock lock(mutex_);
    if (topic == Topic::gc) classic_is_muted_ = !on;
    for (const Output& output : outputs_) {
      if (!is_standard_output(output.choice)) continue;
      const auto& kept = output.choice.decorators;
      decorators = kept.empty() ? "none" : fmt::to_string(fmt::join(kept, ","));
    }
  }
  if (is_verbose(topic) == on) return;
  std::string_view gc = on ? "gc" : "gc*=off";
  std::string_view classes = on ? "class+load,class+unload" : "class*=off";
  configure(fmt::format("-Xlog:{}::{}", topic == Topic::gc ? gc : classes, decorators));
}

void Log::rotate() {
  std::scoped_lock lock(mutex_);
  for (Output& output : outputs_) output.file.rotate();
}

void Log::check() const {
  std::scoped_lock lock(mutex_);
  for (const Output& output : outputs_) output.file.file().check();
}

std::chrono::system_clock::time_point Log::wall_time(double time_ms) const {
  return std::chrono::system_clock::now() - nanoseconds(clock_.now_ms() - time_ms);
}

std::string Log::date_of(double time_ms, bool utc) const {
  auto when = wall_time(time_ms);
  std::time_t seconds = std::chrono::system_clock::to_time_t(when);
  auto ms = std::chrono::floor<std::chrono::milliseconds>(when.time_since_epoch()).count() % 1000;
  return fmt::format("{0:%FT%T}.{1:03}{0:%z}", utc ? fmt::gmtime(seconds) : fmt::localtime(seconds), ms);
}

std::string Log::decorated(Output& output, const Line& line) const {
  std::string text;
  output.widths.resize(output.choice.decorators.size());
  for (size_t i = 0; i < output.widths.size(); i++) {
    std::string value = decoration(output.choice.decorators[i], line);
    output.widths[i] = std::max(output.widths[i], value.size());
    text += fmt::format("[{:<{}}]", value, output.widths[i]);
  }
  return text + (text.empty() ? "" : " ") + line.text + "\n";
}

std::string Log::decoration(std::string_view name, const Line& line) const {
  if (name == "uptime") return fmt::format("{:.3f}s", line.time_ms / 1000);
  if (name == "level") return std::string(name_of(line.level));
  if (name == "tags") return std::string(line.tags);
  if (name == "uptimemillis") return fmt::format("{}ms", static_cast<int64_t>(line.time_ms));
  if (name == "uptimenanos") return fmt::format("{}", nanoseconds(line.time_ms));
  if (name == "hostname") return host_name();
  if (name == "pid") return std::to_string(getpid());
  if (name == "tid") return std::to_string(gettid());
  if (name == "timenanos") return fmt::format("{}", clock_.origin() + nanoseconds(line.time_ms));
  if (name == "timemillis") {
    return fmt::format("{}", std::chrono::floor<std::chrono::milliseconds>(wall_time(line.time_ms).time_since_epoch()));
  }
  return date_of(line.time_ms, name == "utctime");
}

}  // namespace gc
