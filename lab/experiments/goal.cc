#include "lab/experiments/goal.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/config/names.h"
#include "lab/report/summary.h"

namespace lab {
namespace {

using Of = Quantity::Of;

std::vector<Quantity> make_quantities() {
  std::vector<Quantity> all = {
      {"wall_ms", "wall time", Of::mean, &Measurement::wall_ms},
      {"cpu_ms", "CPU time", Of::mean, &Measurement::cpu_ms, 0, false},
      {"collector_cpu_ms", "collector CPU time", Of::mean, &Measurement::collector_cpu_ms, 0, false},
      {"pause_total_ms", "total pause", Of::mean, &Measurement::pause_total_ms},
      {"peak_resident_bytes", "peak memory", Of::mean, &Measurement::peak_resident_bytes, 0, false},
      {"heap_bytes", "heap", Of::heap, nullptr, 0, false}};
  for (auto [of, key, name] : {std::tuple{Of::pauses, "pause", "pause"}, std::tuple{Of::latency, "latency", "latency"},
                               std::tuple{Of::service, "service", "service time"}}) {
    for (double percent : {50.0, 90.0, 95.0, 99.0, 99.9, 99.99}) {
      all.push_back(
          {fmt::format("{}_p{}_ms", key, percent), fmt::format("p{} {}", percent, name), of, nullptr, percent});
    }
    all.push_back({fmt::format("{}_max_ms", key), fmt::format("longest {}", name), of, nullptr, 100});
  }
  return all;
}

/// Nothing if the run did not record them.
std::optional<std::vector<double>> times_of(const Run& run, Of of) {
  if (of == Of::pauses) {
    auto recording = recording_of(run);
    if (!recording || std::isnan(run.measured.pauses)) return std::nullopt;
    return recording->pause_lengths();
  }
  RequestTimes requests;
  read_requests(run.place / kRequestsFile, requests);
  if (requests.latency_ms.empty()) return std::nullopt;
  return std::move(of == Of::latency ? requests.latency_ms : requests.service_ms);
}

const Quantity& quantity_named(const std::string& key, const gc::JsonValue& place, bool has_java_workloads) {
  const Quantity& quantity = *gc::find_named(quantities(), key, &Quantity::key);
  if (!has_java_workloads && (quantity.of == Of::latency || quantity.of == Of::service)) {
    place.fail(fmt::format(R"("{}" is of requests, which no synthetic workload records)", key));
  }
  return quantity;
}

}  // namespace

double Quantity::of_runs(std::span<const Run> runs) const {
  if (of == Of::heap) return static_cast<double>(runs.front().conditions.heap_bytes);
  if (of == Of::mean) {
    double sum = 0;
    for (const Run& run : runs) sum += run.measured.*figure;
    return sum / static_cast<double>(runs.size());
  }
  std::vector<double> all;
  for (const Run& run : runs) {
    auto times = times_of(run, of);
    if (!times) return kNotMeasured;
    all.insert(all.end(), times->begin(), times->end());
  }
  std::ranges::sort(all);
  return gc::percentile(all, percent);
}

std::string Quantity::format(double value) const {
  if (std::isnan(value)) return "not measured";
  return is_size() ? short_number(value / kMegabyte) + " MB" : short_number(value) + " ms";
}

const std::vector<Quantity>& quantities() {
  static const std::vector<Quantity> kAll = make_quantities();
  return kAll;
}

std::string Goal::text() const {
  std::string text = "the least " + least.name;
  for (const auto& [quantity, limit] : bounds) {
    text += fmt::format(" {} {} under {:g} {}", &quantity == &bounds[0].quantity ? "with" : "and", quantity.name,
                        quantity.is_size() ? limit / kMegabyte : limit, quantity.is_size() ? "MB" : "ms");
  }
  return text;
}

Goal read_goal(const gc::JsonValue& json, bool has_java_workloads) {
  json.allow_keys({"least", "under", "runs"});
  const std::vector<std::string> keys = gc::names_of(quantities(), &Quantity::key);
  Goal goal{quantity_named(json.at("least").as_choice("figure", keys), json.at("least"), has_java_workloads)};
  if (auto runs = json.find("runs")) goal.runs = static_cast<int>(kFreshRuns.read(*runs));
  auto under = json.find("under");
  if (!under) return goal;
  under->allow_keys(keys, "figure");
  for (const gc::JsonValue& limit : under->members()) {
    const Quantity& quantity = quantity_named(limit.key(), limit, has_java_workloads);
    goal.bounds.push_back(
        {quantity, quantity.is_size() ? static_cast<double>(limit.as_size()) : limit.as_number(0, 1e9)});
  }
  return goal;
}

}  // namespace lab
