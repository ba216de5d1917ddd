#include "lab/experiments/minimum_heap.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "gc/base/ref.h"
#include "gc/config/data_directory.h"
#include "gc/memory/mapping.h"
#include "lab/experiments/runner.h"
#include "lab/files.h"

namespace lab {
namespace {

constexpr size_t kFirstGuess = 1 << 20;
constexpr size_t kPrecision = 32;
/// HotSpot rounds its heap up to a multiple of this.
constexpr size_t kHotSpotStep = 2 << 20;

/// Close to the minimum each collection frees almost nothing, and a run takes without bound. One that is this many
/// times as slow as with room to spare counts as failed, as under HotSpot's GC overhead limit.
constexpr double kMaxSlowdown = 10;
constexpr double kLeastPatienceSeconds = 2;

std::filesystem::path cache_file(const std::string& key) { return gc::cache_directory() / "minimum-heaps" / key; }

}  // namespace

size_t bisect(size_t enough, const std::function<bool(size_t)>& fits, size_t step) {
  size_t too_small = 0;
  // Doubling from below, because a run that fails ends sooner than one that completes.
  for (size_t size = std::max(kFirstGuess, step); size < enough; size *= 2) (fits(size) ? enough : too_small) = size;
  while (enough - too_small > std::max(step, enough / kPrecision)) {
    size_t size = gc::align_up((too_small + enough) / 2, step);
    (fits(size) ? enough : too_small) = size;
  }
  return enough;
}

MinimumHeap search_minimum_heap(const Variant& workload, const Contender& contender, double timeout_seconds,
                                const Probe& probe) {
  const Measurement roomy = probe(0, timeout_seconds);
  if (roomy.outcome != Outcome::ok) return {.in_default_heap = roomy.outcome};
  const double seconds = (roomy.wall_ms + std::fmax(roomy.startup_ms, 0)) / 1000;
  const double patience = std::min(timeout_seconds, std::max(kLeastPatienceSeconds, kMaxSlowdown * seconds));
  bool output_varies = !workload.check_output;
  auto fits = [&](size_t bytes) {
    const Measurement run = probe(bytes, patience);
    Outcome outcome = run.outcome;
    // A program that catches its OutOfMemoryError ends well, without having done its work.
    if (outcome == Outcome::ok && !output_varies && run.output_digest != roomy.output_digest) {
      output_varies = probe(0, timeout_seconds).output_digest != roomy.output_digest;
      if (!output_varies) outcome = Outcome::wrong_output;
    }
    fmt::print(stderr, "[minimum heap] {} on {} in {}: {}\n", workload.name, contender.name, gc::format_size(bytes),
               outcome == Outcome::timeout ? "too slow" : name_of(outcome));
    return outcome == Outcome::ok;
  };
  const size_t enough = own_heap_bytes(contender);
  return {contender.kind == Contender::Kind::hotspot ? bisect(enough, fits, kHotSpotStep) : bisect(enough, fits)};
}

std::optional<size_t> recall_minimum_heap(const std::string& key) {
  size_t bytes = 0;
  if (std::ifstream(cache_file(key)) >> bytes) return bytes;
  return std::nullopt;
}

void remember_minimum_heap(const std::string& key, size_t bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(cache_file(key).parent_path(), ignored);
  try {
    write_file(cache_file(key), fmt::format("{}\n", bytes));
  } catch (const gc::InputError& error) {
    gc::warn(fmt::format("{}; the next experiment will search again", error.what()));
  }
}

size_t heap_bytes_of(const Experiment& experiment, const Trial& trial, const Results& results) {
  const HeapChoice& heap = experiment.heaps[trial.heap];
  if (heap.multiple == 0) return heap.bytes;
  const std::string& workload = experiment.workloads[trial.workload].name;
  const Contender& contender = experiment.contenders[trial.contender];
  const size_t minimum = heap.is_of_own_minimum ? results.own_minimum_heaps.at(workload).at(contender.name)
                                                : results.minimum_heaps.at(workload);
  if (minimum == 0) return 0;
  auto bytes = static_cast<size_t>(heap.multiple * static_cast<double>(minimum));
  if (bytes > gc::kMaxHeapBytes) {
    throw gc::InputError(fmt::format("{} of the minimum heap of {} is more than the largest heap, {}", heap.label,
                                     workload, gc::format_size(gc::kMaxHeapBytes)));
  }
  // Where the heap is shared with HotSpot, all get what HotSpot would round it to.
  auto is_hotspot = [&](const Contender& each) {
    return each.kind == Contender::Kind::hotspot && each.can_run(experiment.workloads[trial.workload]);
  };
  const bool rounds =
      heap.is_of_own_minimum ? is_hotspot(contender) : std::ranges::any_of(experiment.contenders, is_hotspot);
  return std::max(gc::align_up(bytes, rounds ? kHotSpotStep : gc::kPageBytes), gc::kMinHeapBytes);
}

}  // namespace lab
