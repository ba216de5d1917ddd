#include "lab/experiments/experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <set>

#include "gc/config/config.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using gc::JsonValue;

constexpr double kMaxMultiple = 1000;

HeapChoice read_heap(const JsonValue& json) {
  std::string_view text = json.is_string() ? std::string_view(json.as_string()) : "";
  if (!text.ends_with('x') && !text.ends_with('X')) {
    auto bytes = static_cast<size_t>(gc::kMaxHeap.read(json));
    return {.label = gc::format_size(bytes), .bytes = bytes};
  }
  text = text.substr(0, text.find_last_not_of("xX ") + 1);
  double multiple = 0;
  const char* end = std::from_chars(text.begin(), text.end(), multiple).ptr;
  if (end != text.end() || !(multiple >= 0.1 && multiple <= kMaxMultiple)) {
    json.fail(fmt::format(R"(a multiple of the minimum heap is from "0.1x" to "{}x", as in "2.5x", not {})",
                          kMaxMultiple, json.dump()));
  }
  return {.label = fmt::format("{}x", multiple), .multiple = multiple};
}

/// Reads a list that is not empty, and whose items the results can tell apart by name.
template <class Item>
std::vector<Item> read_list(const JsonValue& list, std::string Item::* name, auto read_item) {
  std::vector<Item> items;
  std::set<std::string> names;
  if (list.items().size() > kMaxItems) list.fail(fmt::format(R"("{}" has more than {} items)", list.key(), kMaxItems));
  for (const JsonValue& json : list.items()) {
    const std::string& own = items.emplace_back(read_item(json)).*name;
    if (own.empty()) json.fail("a name must not be empty");
    if (!names.insert(own).second) json.fail(fmt::format(R"("{}" is in "{}" twice)", own, list.key()));
  }
  if (items.empty()) list.fail(fmt::format(R"("{}" must not be empty)", list.key()));
  return items;
}

void require_partners(const Experiment& experiment, const JsonValue& json) {
  constexpr std::string_view kRule = "HotSpot runs only Java workloads, and libgc and jemalloc only synthetic ones";
  bool has_driver = std::ranges::count(experiment.workloads, workloads::Kind::driver, &workloads::Workload::kind) > 0;
  for (const Contender& contender : experiment.contenders) {
    if (has_driver && !contender.jdk.empty() && std::stoi("0" + jdk_version(contender.jdk)) < 17) {
      json.at("configs").fail(
          fmt::format(R"("{}" has a JDK before 17, which gclab's own Java workloads need)", contender.name));
    }
    if (std::ranges::any_of(experiment.workloads, [&](const auto& each) { return contender.can_run(each); })) continue;
    json.at("configs").fail(fmt::format(R"("{}" can run none of the workloads: {})", contender.name, kRule));
  }
  for (const workloads::Workload& workload : experiment.workloads) {
    if (std::ranges::any_of(experiment.contenders, [&](const auto& each) { return each.can_run(workload); })) continue;
    json.at("workloads").fail(fmt::format(R"(none of the configs can run "{}": {})", workload.name, kRule));
  }
}

}  // namespace

Experiment read_experiment(const fs::path& file) {
  JsonValue json = JsonValue::read_file(file);
  json.allow_keys({"description", "workloads", "configs", "sweep", "heaps", "runs", "seed", "timeout_seconds"});
  fs::path folder = file.parent_path();
  auto description = json.find("description");
  Experiment experiment{.name = description ? description->as_string() : file.stem().string(), .json = json.dump()};
  experiment.workloads = read_list(json.at("workloads"), &workloads::Workload::name,
                                   [&](const JsonValue& item) { return workloads::read_workload(item, folder); });
  experiment.contenders = read_list(json.at("configs"), &Contender::name,
                                    [&](const JsonValue& item) { return read_contender(item, folder); });
  if (auto sweep = json.find("sweep")) experiment.contenders = apply_sweep(experiment.contenders, *sweep);
  auto heaps = json.find("heaps");
  experiment.heaps = heaps ? read_list(*heaps, &HeapChoice::label, read_heap) : std::vector{HeapChoice{}};
  if (auto runs = json.find("runs")) experiment.runs = static_cast<int>(kRuns.read(*runs));
  if (auto seed = json.find("seed")) experiment.seed = static_cast<int64_t>(workloads::kSeed.read(*seed));
  if (auto timeout = json.find("timeout_seconds")) {
    experiment.timeout_seconds = kTimeout.read(*timeout);
  }

  double runs = static_cast<double>(experiment.runs) * experiment.workloads.size() * experiment.contenders.size() *
                experiment.heaps.size();
  if (runs > kMaxRuns) json.fail(fmt::format("this experiment has {:.0f} runs; the most is {}", runs, kMaxRuns));
  require_partners(experiment, json);
  return experiment;
}

std::vector<Trial> schedule(const Experiment& experiment) {
  std::vector<Trial> round;
  for (size_t workload = 0; workload < experiment.workloads.size(); workload++) {
    for (size_t heap = 0; heap < experiment.heaps.size(); heap++) {
      for (size_t contender = 0; contender < experiment.contenders.size(); contender++) {
        if (!experiment.contenders[contender].can_run(experiment.workloads[workload])) continue;
        round.push_back({workload, heap, contender, 0});
      }
    }
  }
  std::mt19937_64 random(experiment.seed);
  std::vector<Trial> trials;
  for (int run = 1; run <= experiment.runs; run++) {
    std::ranges::shuffle(round, random);
    for (Trial& trial : round) trial.run = run;
    trials.insert(trials.end(), round.begin(), round.end());
  }
  return trials;
}

}  // namespace lab
