#include "workloads/synthetic/libgc.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <fmt/format.h>
#include <gc/gc.h>

#include <cstring>
#include <optional>

#include "gc/events/journal.h"
#include "gc/output/output_file.h"

namespace workloads {
namespace {

/// Writes each collection as a pause. It lasts until the thread that asked for memory has some, which is a little after
/// the others have resumed. libgc calls it with its lock held.
class Log {
 public:
  Log(const std::string& path, size_t heap_bytes) : file_(path, "log") {
    file_.truncate();
    line("gc", "Using libgc");
    if (heap_bytes != 0) line("gc,init", fmt::format("Heap Max Capacity: {}K", heap_bytes >> 10));
  }

  void begin_pause() {
    start_ms_ = clock_.now_ms();
    start_cpu_ = gc::CpuTime::now();
    used_before_ = used_bytes();
  }

  void end_pause() {
    double duration = clock_.now_ms() - start_ms_;
    gc::CpuTime cpu = gc::CpuTime::now() - start_cpu_;
    line("gc", fmt::format("GC({}) Pause Full (Allocation Failure) {}K->{}K({}K) {:.3f}ms", count_, used_before_ >> 10,
                           used_bytes() >> 10, GC_get_heap_size() >> 10, duration));
    line("gc,cpu", fmt::format("GC({}) User={:.6f}s Sys={:.6f}s Real={:.6f}s", count_++, cpu.user_ms / 1000,
                               cpu.system_ms / 1000, duration / 1000));
  }

  void finish() {
    line("gc,heap,exit", "Heap");
    file_.write(text_);
    file_.check();
  }

 private:
  /// Of the blocks that hold any object: the rest of a block is swept lazily.
  static size_t used_bytes() { return GC_get_heap_size() - GC_get_free_bytes(); }

  void line(std::string_view tags, std::string_view text) {
    text_ += fmt::format("[{:.6f}s][info][{}] {}\n", clock_.now_ms() / 1000, tags, text);
  }

  gc::OutputFile file_;
  gc::Journal clock_;
  std::string text_;
  size_t count_ = 0;
  double start_ms_ = 0;
  gc::CpuTime start_cpu_;
  size_t used_before_ = 0;
};

/// libgc's callback takes no argument of ours.
std::optional<Log> the_log;

void on_event(GC_EventType event) {
  if (event == GC_EVENT_START) the_log->begin_pause();
  if (event == GC_EVENT_END) the_log->end_pause();
}

}  // namespace

void Libgc::start(size_t heap_bytes, const std::string& log_file) {
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_INIT();
  GC_allow_register_threads();
  if (heap_bytes != 0) {
    GC_set_max_heap_size(heap_bytes);
    if (heap_bytes > GC_get_heap_size()) GC_expand_hp(heap_bytes - GC_get_heap_size());
    // Like gclab's collectors, it is to use all of a fixed heap before it collects, and to collect before it gives up.
    GC_set_dont_expand(1);
    GC_set_disable_automatic_collection(1);
    GC_set_max_retries(2);
  }
  if (log_file.empty()) return;
  the_log.emplace(log_file, heap_bytes);
  GC_set_on_collection_event(on_event);
}

void Libgc::finish() {
  if (the_log) the_log->finish();
}

void* Libgc::allocate(size_t bytes, bool has_links) {
  if (has_links) return GC_malloc(bytes);
  void* memory = GC_malloc_atomic(bytes);
  return memory == nullptr ? nullptr : std::memset(memory, 0, bytes);
}

Libgc::Thread::Thread() {
  GC_stack_base base{};
  GC_get_stack_base(&base);
  GC_register_my_thread(&base);
}

Libgc::Thread::~Thread() { GC_unregister_my_thread(); }

}  // namespace workloads
