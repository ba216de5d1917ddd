#include "gc/config/ergonomics.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "gc/base/range.h"
#include "gc/config/run_options.h"

namespace gc {
namespace {

constexpr size_t kAlignment = 2 << 20;
constexpr size_t kLeastInitialHeap = 8 << 20;
/// A default maximum is smaller than this only on a very small machine.
constexpr size_t kSmallHeap = 130'862'280;

}  // namespace

ContainerLimits available_resources(const Settings& settings) {
  static const ContainerLimits kContainer = ContainerLimits::read();
  ContainerLimits limits = settings.flag(kUseContainerSupport) ? kContainer : ContainerLimits{};
  limits.memory_bytes = std::min<size_t>(limits.memory_bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // Under `ulimit -v`, the tables and stacks that are reserved beside the heap count in full.
  if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0) {
    limits.memory_bytes = std::min<size_t>(limits.memory_bytes, cap.rlim_cur / 4);
  }
  cpu_set_t allowed;
  bool has_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  limits.processors =
      std::min<size_t>(limits.processors, has_affinity ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
  if (settings.number(kActiveProcessorCount) > 0) limits.processors = settings.integer(kActiveProcessorCount);
  return limits;
}

HeapSizes choose_heap_sizes(const Settings& settings, HeapSizes given, size_t memory_bytes) {
  auto is_given = [&](const Option& option) { return settings.is_given(option); };
  if (is_given(kMaxRam)) {
    memory_bytes = settings.integer(kMaxRam);
  } else if (std::ranges::none_of(std::array{kMaxRamPercentage, kMinRamPercentage, kInitialRamPercentage,
                                             kMaxRamFraction, kMinRamFraction, kInitialRamFraction},
                                  is_given)) {
    memory_bytes = std::min(memory_bytes, settings.integer(kMaxRam));
  }
  auto share = [&](const Option& percentage, const Option& fraction) {
    double percent = is_given(percentage) ? settings.number(percentage) : 100 / settings.number(fraction);
    settings.settle(percentage, percent);
    return static_cast<size_t>(static_cast<double>(memory_bytes) * percent / 100);
  };

  size_t max = share(kMinRamPercentage, kMinRamFraction);
  if (max >= kSmallHeap) max = std::max(share(kMaxRamPercentage, kMaxRamFraction), kSmallHeap);
  max = std::clamp(align_up(max, kAlignment), kAlignment, kLargestHeap);
  max = given.max != 0 ? given.max : std::max(max, given.initial);

  size_t initial = std::max(align_up(share(kInitialRamPercentage, kInitialRamFraction), kAlignment), kLeastInitialHeap);
  initial = given.initial != 0 ? given.initial : std::min(initial, max);
  return {align_up(initial, kPageBytes), align_up(max, kPageBytes)};
}

}  // namespace gc
