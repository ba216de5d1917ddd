// Only the sampler writes to the file once the VM has started. A write to a mapped file can wait for the disk, so
// neither a pause nor a running mutator may do it.

#include "vm/tools/counters.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <thread>

#include "gc/config/registry.h"
#include "vm/core/class_registry.h"
#include "vm/core/flags.h"
#include "vm/core/runtime.h"
#include "vm/launcher/launcher.h"
#include "vm/tools/counter_file.h"
#include "vm/tools/memory_watch.h"
#include "vm/tools/reports.h"
#include "vm/tools/thread_snapshot.h"

namespace vm::tools {
namespace {

using namespace std::chrono_literals;
using gc::PoolRole;

constexpr auto kSamplingInterval = 50ms;
constexpr size_t kMaxTextBytes = 1024;
constexpr size_t kCauseBytes = 80;

std::atomic<bool> is_stopped{false};

int64_t ticks_in(double ms) { return static_cast<int64_t>(ms * 1e6); }
int64_t epoch_ms(std::chrono::system_clock::time_point time) { return time.time_since_epoch() / 1ms; }

void add_text(std::string_view name, std::string_view text) {
  text = text.substr(0, kMaxTextBytes);
  add_bytes(name, Units::text, Variability::constant, text, text.size() + 1);
}

void add_constants() {
  const Options& options = runtime().options;
  add_number("sun.os.hrt.frequency", Units::hertz, Variability::constant, kTicksPerSecond);
  add_number("sun.rt.createVmBeginTime", Units::none, Variability::constant, epoch_ms(runtime().start_time));
  for (const char* name : {"sun.rt.createVmEndTime", "sun.rt.vmInitDoneTime"}) {
    add_number(name, Units::none, Variability::constant, epoch_ms(std::chrono::system_clock::now()));
  }
  // The first digit says whether tools may attach.
  add_text("sun.rt.jvmCapabilities", fmt::format("{:0<64d}", !flag_is_on("DisableAttachMechanism")));
  add_text("sun.rt.javaCommand", initial_property("sun.java.command"));
  add_text("java.rt.vmArgs", vm_arguments());
  add_text("java.rt.vmFlags", "");
  add_text("java.property.java.version", jdk_version(options.java_home));
  for (const auto& [key, value] : options.properties) {
    if (key.starts_with("java.vm.") || key == "java.home" || key == "java.class.path" || key == "java.library.path") {
      add_text("java.property." + key, value);
    }
  }
  add_text("sun.gc.policy.name", runtime().heap.settings().collector().name);
  // There is no class archive and no compressed class space, but jstat adds them in.
  for (const char* name : {"java.cls.sharedLoadedClasses", "java.cls.sharedUnloadedClasses",
                           "sun.cls.sharedLoadedBytes", "sun.cls.sharedUnloadedBytes"}) {
    add_number(name, Units::none, Variability::constant);
  }
  for (const char* size : {"used", "capacity", "minCapacity", "maxCapacity"}) {
    add_number(fmt::format("sun.gc.compressedclassspace.{}", size), Units::bytes, Variability::constant);
  }
}

/// 0 if the collector has no such flag.
int64_t number_flag(std::string_view name) {
  std::optional<gc::Flag> flag = heap_flag_in_effect(name);
  return flag ? std::get<int64_t>(flag->value) : 0;
}

struct Sample {
  /// For a running mutator.
  static Sample take() { return {read_memory(), class_counts(), count_threads()}; }

  MemoryState memory;
  ClassCounts classes;
  ThreadCounts threads;
};

/// Every sample sets the same counters in the same order, and the first one makes them.
class Publisher {
 public:
  void publish(const Sample& sample) {
    next_ = 0;
    publish_times(sample.memory);
    publish_pools(sample.memory);
    publish_pauses(sample.memory);
    publish_classes(sample.classes);
    set(Units::events, sample.threads.started, "java.threads.started");
    set(Units::none, sample.threads.live, "java.threads.live");
    set(Units::none, sample.threads.peak, "java.threads.livePeak");
    set(Units::none, sample.threads.daemon, "java.threads.daemon");
  }

 private:
  /// The name is `prefix` and then `rest`.
  void set(Units units, int64_t value, std::string_view prefix, std::string_view rest = {}) {
    if (next_ == numbers_.size()) {
      numbers_.push_back(&add_number(fmt::format("{}{}", prefix, rest), units, Variability::variable));
    }
    std::atomic_ref(*numbers_[next_++]).store(value, std::memory_order_relaxed);
  }

  static void set_cause(std::span<char> counter, std::string_view cause) {
    std::string_view text = cause.empty() ? "No GC" : cause.substr(0, counter.size() - 1);
    std::fill(std::ranges::copy(text, counter.begin()).out, counter.end(), '\0');
  }

  void publish_times(const MemoryState& memory) {
    int64_t now = ticks();
    set(Units::ticks, now, "sun.os.hrt.ticks");
    set(Units::events, memory.stops, "sun.rt.safepoints");
    set(Units::ticks, ticks_in(memory.stopped_ms), "sun.rt.safepointTime");
    set(Units::ticks, ticks_in(memory.to_safepoint_ms), "sun.rt.safepointSyncTime");
    set(Units::ticks, now - ticks_in(memory.stopped_ms), "sun.rt.applicationTime");
  }

  void set_capacities(std::string_view prefix, size_t initial, gc::Usage usage) {
    set(Units::bytes, std::min(initial, usage.committed), prefix, "minCapacity");
    set(Units::bytes, usage.committed, prefix, "capacity");
    if (usage.max != kNoLimit) set(Units::bytes, usage.max, prefix, "maxCapacity");
  }

  void set_space(std::string_view prefix, gc::Usage usage) {
    set(Units::bytes, usage.used, prefix, "used");
    set(Units::bytes, usage.committed, prefix, "capacity");
    set(Units::bytes, usage.max, prefix, "maxCapacity");
  }

  /// A collector of the user's own may have any number of pools in a role.
  static PoolRecord sum_of(const MemoryState& memory, PoolRole role) {
    PoolRecord sum{{}, std::nullopt};
    for (const PoolRecord& pool : memory.pools) {
      if (pool.role == role) sum = {{}, role, sum.initial + pool.initial, sum.now + pool.now};
    }
    return sum;
  }

  void publish_pools(const MemoryState& memory) {
    gc::Usage metaspace = memory.pools[kMetaspacePool].now;
    set_capacities("sun.gc.metaspace.", 0, metaspace);
    set(Units::bytes, metaspace.used, "sun.gc.metaspace.used");
    PoolRecord old = sum_of(memory, PoolRole::old);
    set_capacities("sun.gc.generation.1.", memory.has_regions ? 0 : old.initial, old.now);
    set_space("sun.gc.generation.1.space.0.", old.now);
    if (sum_of(memory, PoolRole::eden).role) publish_young(memory, old.now.max);
  }

  void publish_young(const MemoryState& memory, size_t old_max) {
    PoolRecord eden = sum_of(memory, PoolRole::eden);
    PoolRecord survivor = sum_of(memory, PoolRole::survivor);
    gc::Usage from = survivor.now;
    gc::Usage to{0, from.committed, from.max};
    gc::Usage young = eden.now + from + to;
    size_t initial = eden.initial + 2 * survivor.initial;
    if (memory.has_regions) {
      to = {};
      young = eden.now + from;
      young.max = eden.now.max = from.max = old_max;
      initial = 0;
    }
    // Two survivor spaces change roles at each young collection.
    bool is_from_second = memory.has_regions || memory.pauses[PauseTally::partial].count % 2 != 0;
    set_capacities("sun.gc.generation.0.", initial, young);
    set_space("sun.gc.generation.0.space.0.", eden.now);
    set_space("sun.gc.generation.0.space.1.", is_from_second ? to : from);
    set_space("sun.gc.generation.0.space.2.", is_from_second ? from : to);

    gc::Tenuring tenuring = memory.tenuring.value_or(gc::Tenuring{0, first_threshold_});
    set(Units::none, tenuring.threshold, "sun.gc.policy.tenuringThreshold");
    set(Units::none, max_threshold_, "sun.gc.policy.maxTenuringThreshold");
    set(Units::bytes, tenuring.desired_survivor_bytes, "sun.gc.policy.desiredSurvivorSize");
  }

  void publish_pauses(const MemoryState& memory) {
    constexpr std::array kPrefixes = {"sun.gc.collector.0.", "sun.gc.collector.1.", "sun.gc.collector.2."};
    for (size_t column = 0; column < kPrefixes.size(); ++column) {
      const PauseTally& tally = memory.pauses[column];
      set(Units::events, tally.count, kPrefixes[column], "invocations");
      set(Units::ticks, ticks_in(tally.total_ms), kPrefixes[column], "time");
      set(Units::ticks, ticks_in(tally.last_start_ms), kPrefixes[column], "lastEntryTime");
      set(Units::ticks, ticks_in(tally.last_end_ms), kPrefixes[column], "lastExitTime");
    }
    set_cause(cause_, memory.cause);
    set_cause(last_cause_, memory.last_cause);
  }

  void publish_classes(const ClassCounts& classes) {
    set(Units::events, classes.loaded, "java.cls.loadedClasses");
    set(Units::events, classes.unloaded, "java.cls.unloadedClasses");
    set(Units::bytes, classes.metaspace_bytes + classes.unloaded_bytes, "sun.cls.loadedBytes");
    set(Units::bytes, classes.unloaded_bytes, "sun.cls.unloadedBytes");
    set(Units::ticks, classes.defining_time.count(), "sun.cls.time");
  }

  std::vector<int64_t*> numbers_;
  size_t next_ = 0;
  std::span<char> cause_ = add_bytes("sun.gc.cause", Units::text, Variability::variable, "", kCauseBytes);
  std::span<char> last_cause_ = add_bytes("sun.gc.lastCause", Units::text, Variability::variable, "", kCauseBytes);
  unsigned max_threshold_ = number_flag("MaxTenuringThreshold");
  unsigned first_threshold_ = heap_flag_in_effect("InitialTenuringThreshold")
                                  ? std::min<unsigned>(number_flag("InitialTenuringThreshold"), max_threshold_)
                                  : max_threshold_;
};

/// To the safepoint protocol this thread is one more mutator, so it never reads the heap in a pause.
void keep_sampling(Publisher publisher, Sample sample) {
  pthread_setname_np(pthread_self(), "Perf Sampler");
  std::this_thread::sleep_for(kSamplingInterval);
  remove_stale_counter_files();
  gc::Mutator self(runtime().heap);
  for (; !is_stopped; std::this_thread::sleep_for(kSamplingInterval)) {
    if (self.stop_requested()) {
      sample.memory = recall_memory();
    } else {
      self.leave_safe_region();
      sample = Sample::take();
      self.enter_safe_region();
    }
    publisher.publish(sample);
  }
}

}  // namespace

void start_counters() {
  if (flag_is_on("UsePerfData")) {
    add_constants();
    Publisher publisher;
    Sample first = Sample::take();
    publisher.publish(first);
    try {
      std::thread(keep_sampling, std::move(publisher), std::move(first)).detach();
    } catch (const std::system_error&) {
      remove_counter_file();  // Its figures would stand still.
    }
  }
  mark_counter_file_ready();
}

void stop_counters() { is_stopped = true; }

}  // namespace vm::tools
