#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/findings.h"
#include "lab/report/words.h"

namespace lab {
namespace {

constexpr double kShortRunMs = 1000;
constexpr double kFewCollections = 10;
/// A JIT has not settled if the last iteration took less than this share of the one before.
constexpr double kSettled = 0.9;

bool is_jit(const Summary& summary) {
  return summary.conditions.runtime.starts_with("hotspot") && !summary.conditions.runtime.ends_with("-Xint");
}

/// Whether the measured phase has the first iteration, or there is no phase.
bool has_no_warm_up(const Summary& summary) {
  return std::isnan(summary.startup_ms.mean) || summary.completed[0]->measured.iteration_ms.size() == 1;
}

bool was_still_speeding_up(const Summary& summary) {
  std::vector<double> ratios;
  for (const Run* run : summary.completed) {
    const std::vector<double>& times = run->measured.iteration_ms;
    if (times.size() > 1) ratios.push_back(times.back() / times[times.size() - 2]);
  }
  return geometric_mean(ratios) < kSettled;
}

bool has_few_collections(const Summary& summary) {
  const std::string& collector = summary.conditions.collector;
  return summary.collections.mean < kFewCollections && collector != "epsilon" && collector != "jemalloc";
}

class Warnings {
 public:
  explicit Warnings(const Analysis& analysis) : analysis_(analysis) {}

  /// Warns if it holds for any summary with a completed run. The text may name their {configs} and {places}.
  void add(const char* subject, auto holds, const char* text) {
    Words configs;
    Words places;
    for (const Group& group : analysis_.groups()) {
      for (const Summary& summary : group.summaries) {
        if (summary.completed.empty() || !holds(summary)) continue;
        configs.push_back(summary.conditions.label());
        places.push_back(group.workload);
      }
    }
    if (configs.empty()) return;
    findings.push_back({subject, fmt::format(fmt::runtime(text), fmt::arg("configs", listed(configs, 3)),
                                             fmt::arg("places", listed(places, 3)))});
  }

  bool any(auto holds) const {
    return std::ranges::any_of(analysis_.groups(),
                               [&](const Group& group) { return std::ranges::any_of(group.summaries, holds); });
  }

  std::vector<Finding> findings;

 private:
  const Analysis& analysis_;
};

void add_about_meaning(Warnings& warnings) {
  if (warnings.any([](const Summary& summary) { return summary.format != 1; })) {
    warnings.add(
        "Two formats", [](const Summary& summary) { return summary.format == 1; },
        "The figures of {configs} are in format 1, and mean something else than the others: they count CPU time "
        "and bytes over the whole process, run on to its end, and leave out other stops of all threads and the "
        "collector's work on the program's threads. A difference between the formats may be due to that alone.");
  }
  warnings.add(
      "Outcome not told", [](const Summary& summary) { return summary.untold() > 0; },
      "For {configs}, the file does not tell how the run ended, so nothing is said of wall time or CPU time.");
  warnings.add(
      "Unequal heaps", [](const Summary& summary) { return summary.conditions.heap.ends_with(" own"); },
      "A heap named \"own\" is a multiple of each config's own minimum, so those configs had different heaps.");
}

void add_about_jits(Warnings& warnings) {
  warnings.add(
      "Cold JIT", [](const Summary& summary) { return is_jit(summary) && has_no_warm_up(summary); },
      "{configs} ran {places} cold, so the times include compiling, and say nothing of a warm JIT. Give the "
      "workload more iterations, or mark a measured phase.");
  warnings.add(
      "JIT not warmed up",
      [](const Summary& summary) {
        return is_jit(summary) && !has_no_warm_up(summary) && was_still_speeding_up(summary);
      },
      "{configs} had not warmed up on {places}: the last iteration was over a tenth faster than the one before. "
      "Give the workload more iterations.");
  if (warnings.any([](const Summary& summary) { return summary.conditions.runtime == "gclab"; })) {
    warnings.add(
        "Different VMs", [](const Summary& summary) { return summary.conditions.runtime.starts_with("hotspot"); },
        "{configs} ran on HotSpot, so a difference from gclab's collectors is also one between the VMs.");
  }
}

void add_about_size(Warnings& warnings) {
  auto is_planned = [](const Summary& summary) { return !summary.conditions.runtime.empty(); };
  warnings.add(
      "Single runs", [&](const Summary& summary) { return is_planned(summary) && summary.completed.size() == 1; },
      "{configs} completed only one run of {places}, which gives no interval and can show no difference.");
  warnings.add(
      "Short runs", [&](const Summary& summary) { return is_planned(summary) && summary.wall_ms.mean < kShortRunMs; },
      "Runs of {places} took under a second, which is too short to carry a conclusion.");
  warnings.add(
      "Few collections", has_few_collections,
      "Runs of {places} on {configs} made under ten collections, which is too few to carry a conclusion about a "
      "collector. Use a smaller heap or a longer run.");
}

/// The correction asks so much of a few runs that "not shown" then says next to nothing.
std::optional<Finding> about_power(const Analysis& analysis) {
  constexpr double kMostTimesTheNoise = 10;
  size_t runs = 0;
  for (const Entry& entry : analysis.headline().entries) runs = std::max(runs, entry.summaries[0]->completed.size());
  if (runs < 2 || analysis.comparisons() == 0 || detectable_effect(runs, analysis.comparisons()) < kMostTimesTheNoise)
    return std::nullopt;
  return Finding{
      "Few runs",
      fmt::format(
          R"(With {} of each config, and {} to correct for, only large differences can be shown. Raise "runs" to ten.)",
          counted(runs, "run"), counted(analysis.comparisons(), "comparison"))};
}

}  // namespace

bool is_cold_jit(const Summary& summary) {
  return is_jit(summary) && !summary.completed.empty() && (has_no_warm_up(summary) || was_still_speeding_up(summary));
}

std::vector<Finding> warnings_of(const Analysis& analysis) {
  Warnings warnings(analysis);
  for (const Run& run : analysis.results().runs) {
    if (!run.recording || run.recording->caveats.empty()) continue;
    warnings.findings.push_back(
        {"Incomplete log", fmt::format("The log of {} {}. It is not ranked by its pauses.", run.conditions.label(),
                                       fmt::join(run.recording->caveats, ". It "))});
  }
  add_about_meaning(warnings);
  add_about_jits(warnings);
  add_about_size(warnings);
  if (auto finding = about_power(analysis)) warnings.findings.push_back(*finding);
  return std::move(warnings.findings);
}

}  // namespace lab
