#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "lab/report/metrics.h"

// The figures that there are. lab/report/web/charts/catalogue.js says how each is drawn.

namespace lab {

/// Which scopes a figure shows, of the chosen workloads and heaps.
enum class Reach : uint8_t {
  scope,      ///< The one that stands for them all.
  means,      ///< The geometric mean in each heap.
  workloads,  ///< One heap of each workload.
  panels,     ///< As many heaps of each workload as fit.
  heaps,      ///< Every heap of each workload, after the means.
  variants,   ///< Every heap of each workload with any of its swept parameters.
};
constexpr std::array kReachNames = {"scope", "means", "workloads", "panels", "heaps", "variants"};

struct FigureKind {
  std::string_view name;  ///< Of its files.
  Reach reach;
};

constexpr auto kFigures = std::to_array<FigureKind>({
    {"overview", Reach::scope},
    {"geometric-means", Reach::means},
    {"normalised-wall", Reach::heaps},
    {"normalised-cpu", Reach::heaps},
    {"normalised-longest-pause", Reach::heaps},
    {"normalised-pause", Reach::heaps},
    {"normalised-latency", Reach::heaps},
    {"normalised-memory", Reach::heaps},
    {"change-wall", Reach::panels},
    {"change-cpu", Reach::panels},
    {"change-pause", Reach::panels},
    {"sweep-wall", Reach::variants},
    {"sweep-cpu", Reach::variants},
    {"sweep-pause", Reach::variants},
    {"sweep-longest-pause", Reach::variants},
    {"sweep-latency", Reach::variants},
    {"wall-time", Reach::heaps},
    {"throughput", Reach::heaps},
    {"trade-off", Reach::heaps},
    {"overhead-wall", Reach::heaps},
    {"warm-up", Reach::panels},
    {"cpu-time", Reach::heaps},
    {"collector-parts", Reach::panels},
    {"collector-cost", Reach::heaps},
    {"overhead-cpu", Reach::heaps},
    {"pauses", Reach::panels},
    {"pause-percentiles", Reach::panels},
    {"mmu", Reach::panels},
    {"bmu", Reach::panels},
    {"phases", Reach::panels},
    {"latency", Reach::panels},
    {"service-time", Reach::panels},
    {"load-p50", Reach::variants},
    {"load-p99", Reach::variants},
    {"load-p99.9", Reach::variants},
    {"memory", Reach::panels},
    {"minimum-heap", Reach::workloads},
    {"fragmentation", Reach::panels},
    {"lifetimes", Reach::panels},
    {"occupancy", Reach::workloads},
});

/// The figure that has a metric's ratios.
constexpr std::string_view ratios_figure(const Metric& metric) {
  constexpr std::array<std::string_view, kMetrics.size()> kNames = {"normalised-wall",          "normalised-cpu",
                                                                    "normalised-longest-pause", "normalised-pause",
                                                                    "normalised-latency",       "normalised-memory"};
  return kNames[metric.index];
}

}  // namespace lab
