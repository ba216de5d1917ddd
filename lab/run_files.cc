#include "lab/run_files.h"

#include <fmt/format.h>

#include <array>
#include <boost/crc.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "gc/events/pause_statistics.h"

namespace lab {

using nlohmann::json;

std::optional<Statistics> read_statistics(const std::filesystem::path& file) try {
  // Each pause is dropped once it is read: a document of a million would take a gigabyte.
  std::vector<gc::Interval> pauses;
  bool in_pauses = false;
  auto take_pauses = [&](int depth, json::parse_event_t event, const json& value) {
    if (depth == 1 && event == json::parse_event_t::key) in_pauses = value == "pauses";
    if (!in_pauses || depth != 2 || event != json::parse_event_t::object_end) return true;
    double start = value.at("start_ms");
    pauses.push_back({start, start + value.at("duration_ms").get<double>()});
    return false;
  };
  json document = json::parse(std::ifstream(file), take_pauses);

  Statistics statistics;
  statistics.allocated_bytes = document.at("allocated_bytes");
  statistics.surviving_bytes = document.value("surviving_bytes", kNotMeasured);
  statistics.metadata_bytes = document.value("metadata_bytes", kNotMeasured);
  gc::PauseTimeline timeline(std::move(pauses), document.at("wall_ms"));
  for (gc::Interval pause : timeline.pauses()) statistics.pauses_ms.push_back(pause.end - pause.start);
  for (const auto& fact : document["provenance"].items()) {
    statistics.provenance[fact.key()] =
        fact.value().is_string() ? fact.value().get<std::string>() : fact.value().dump();
  }
  return statistics;
} catch (const json::exception&) {
  return std::nullopt;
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

std::string digest(const std::filesystem::path& file) {
  constexpr uint64_t kEcmaPolynomial = 0x42f0e1eba9ea3693;
  boost::crc_optimal<64, kEcmaPolynomial, ~uint64_t{0}, ~uint64_t{0}, true, true> crc;
  std::ifstream in(file, std::ios::binary);
  std::array<char, 1 << 16> block;
  while (in.read(block.data(), block.size()).gcount() > 0) crc.process_bytes(block.data(), in.gcount());
  return fmt::format("{:016x}", crc.checksum());
}

bool file_mentions(const std::filesystem::path& file, std::string_view word) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.find(word) != std::string::npos) return true;
  }
  return false;
}

}  // namespace lab
