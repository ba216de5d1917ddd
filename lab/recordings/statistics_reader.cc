#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/filereadstream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "gc/config/input.h"
#include "lab/recordings/recording.h"

namespace lab {
namespace {

/// The plain members of one JSON object.
struct Object {
  std::string name;  ///< Its own key, or that of the array that it is in.
  std::string key;   ///< Of the member being read.
  std::vector<std::pair<std::string, double>> numbers;
  Provenance texts;

  double number(std::string_view wanted) const {
    auto found = std::ranges::find_if(numbers, [&](const auto& member) { return member.first == wanted; });
    return found == numbers.end() ? kNotMeasured : found->second;
  }
  size_t bytes(std::string_view wanted) const {
    return static_cast<size_t>(std::fmin(std::fmax(number(wanted), 0), 1e18));
  }
};

/// Takes each object as it ends, and keeps none: a document of a million pauses would need a gigabyte.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  bool StartObject() {
    if (depth_ + 1 == open_.size()) return false;
    Object& object = open_[++depth_];
    object.name = open_[depth_ - 1].key;
    object.numbers.clear();
    object.texts.clear();
    return true;
  }
  bool EndObject(size_t /*members*/) {
    take(open_[depth_]);
    depth_--;
    return true;
  }
  bool Key(const char* text, size_t length, bool /*copy*/) {
    open_[depth_].key.assign(text, length);
    return true;
  }
  bool String(const char* text, size_t length, bool /*copy*/) {
    if (open_[depth_].name != "pauses") open_[depth_].texts[open_[depth_].key].assign(text, length);
    return true;
  }
  bool Double(double value) {
    open_[depth_].numbers.emplace_back(open_[depth_].key, value);
    return true;
  }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(uint64_t value) { return Double(static_cast<double>(value)); }

  Recording recording;
  std::string fault;

 private:
  void take(Object& object) {
    if (depth_ == 1) return take_totals(object);
    if (depth_ == 3 && object.name == "heap") recording.heap_bytes = object.bytes("max");
    if (depth_ != 2) return;
    if (object.name == "pauses") {
      take_pause(object);
    } else if (object.name == "concurrent_phases") {
      recording.concurrent_phases.push_back(interval_of(object));
    } else if (object.name == "pause_phases") {
      recording.phase_ms[object.texts["kind"] + ": " + object.texts["name"]] += std::fmax(object.number("total_ms"), 0);
    } else if (object.name == "lifetimes") {
      recording.lifetimes.push_back({object.bytes("age_bytes"), object.bytes("bytes"), object.bytes("live_bytes")});
    } else if (object.name == "config") {
      recording.collector = object.texts["collector"];
    } else if (object.name == "provenance") {
      recording.provenance = object.texts;
    }
  }

  gc::Interval interval_of(const Object& object) {
    double start = object.number("start_ms");
    double duration = object.number("duration_ms");
    if (!(start >= 0 && duration >= 0)) fault = fmt::format(R"(one of "{}" lacks a start or a duration)", object.name);
    return {start, start + duration};
  }

  void take_pause(const Object& object) {
    constexpr double kRounding = 1e-5;
    gc::Interval pause = interval_of(object);
    recording.add_pause(pause.start, pause.end - pause.start, kRounding);
    recording.peak_hole_bytes = std::fmax(recording.peak_hole_bytes, object.number("hole_bytes"));
    double before = object.number("used_before");
    double after = object.number("used_after");
    if (std::isnan(before + after)) return;
    recording.occupancy.push_back({pause.start, before});
    recording.occupancy.push_back({pause.end, after});
  }

  void take_totals(const Object& object) {
    if (object.number("format") != 1 || !(object.number("wall_ms") >= 0))
      fault = R"(it lacks "format": 1 or "wall_ms")";
    recording.wall_ms = object.number("wall_ms");
    recording.cpu_ms = object.number("cpu_ms");
    recording.collector_cpu_ms = object.number("pause_cpu_ms") + std::fmax(object.number("concurrent_cpu_ms"), 0);
    if (object.number("stall_ms") > 0) recording.phase_ms[kStallPhase] = object.number("stall_ms");
    recording.clock_origin_ms = object.number("clock_origin_ns") / 1e6;
    recording.allocated_bytes = object.number("allocated_bytes");
    recording.surviving_bytes = object.number("surviving_bytes");
    recording.metadata_bytes = object.number("metadata_bytes");
    recording.peak_resident_bytes = object.number("peak_rss_bytes");
  }

  std::array<Object, 16> open_;
  size_t depth_ = 0;
};

}  // namespace

Recording read_statistics(const std::filesystem::path& file) {
  std::unique_ptr<FILE, int (*)(FILE*)> in(std::fopen(file.c_str(), "rb"), std::fclose);
  if (!in) throw gc::InputError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  std::array<char, 1 << 16> buffer;
  rapidjson::FileReadStream bytes(in.get(), buffer.data(), buffer.size());
  rapidjson::EncodedInputStream<rapidjson::UTF8<>, rapidjson::FileReadStream> text(bytes);
  Handler handler;
  if (auto result = rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(text, handler); result.IsError()) {
    handler.fault = fmt::format("at byte {}: {}", result.Offset(), rapidjson::GetParseError_En(result.Code()));
  }
  if (!handler.fault.empty()) {
    throw gc::InputError(fmt::format("{} is not a whole statistics file: {}", file.string(), handler.fault));
  }
  handler.recording.sort_occupancy();
  return std::move(handler.recording);
}

}  // namespace lab
