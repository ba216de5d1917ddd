#include "vm/interpreter/sweeper.h"

#include <algorithm>

#include "vm/core/boot_classes.h"
#include "vm/core/class_registry.h"
#include "vm/core/runtime.h"

namespace vm {
namespace {

constexpr ptrdiff_t kLeastInterval = 1 << 20;
/// How many bytes of new code there may be before the next sweep.
std::atomic<ptrdiff_t> allowance{kLeastInterval};

class Sweep {
 public:
  /// The other threads must be stopped.
  void run() {
    for (const Thread* thread : runtime().threads) mark_frames(*thread);
    for_each_class([this](Class& type) {
      for (Method& method : type.methods()) sort_out(method);
      for (Method& selector : type.selectors) sort_out(selector);
    });
    for (const Code* code : kept_) unlink_calls(*code);
    for (DispatchTable* table : tables_) table->forget_swept_code();
    for (Code* code : swept_) Code::destroy(code);
    // In this way all sweeps together take time in proportion to all translation.
    allowance = std::max(kLeastInterval, visited_bytes_ / 8);
  }

 private:
  static void mark_frames(const Thread& thread) {
    for (Slot* fp = thread.top_frame; fp != nullptr; fp = Frame::of(fp).caller) {
      if (Code* code = Frame::of(fp).code) code->is_running = true;
    }
  }

  void sort_out(Method& method) {
    visited_bytes_ += sizeof method;
    if (!method.selections.empty()) tables_.push_back(&method.selections);
    Code* code = method.code.load(std::memory_order_relaxed);
    if (code == nullptr) return;
    if (code->earlier != nullptr && code->earlier->is_running) {
      keep(*code->earlier);
    } else if (code->earlier != nullptr) {
      sweep(*std::exchange(code->earlier, nullptr));
    }
    if (code->frame_bytes == Code::kAsleep && !code->is_running && code->earlier == nullptr) {
      sweep(*method.code.exchange(nullptr));
    } else {
      code->frame_bytes.store(Code::kAsleep, std::memory_order_relaxed);
      keep(*code);
    }
  }

  void keep(Code& code) {
    code.is_running = false;
    visited_bytes_ += code.bytes();
    kept_.push_back(&code);
  }

  void sweep(Code& code) {
    code.is_swept = true;
    swept_.push_back(&code);
  }

  static void unlink_calls(const Code& code) {
    for (const Site& site : code.sites()) {
      if (site.is_call == 0) continue;
      std::atomic<Code*>& callee = code.entry()->plus(site.offset)->as<CallInstruction>().code;
      if (callee.load()->is_swept) callee.store(&Code::unlinked, std::memory_order_relaxed);
    }
  }

  std::vector<const Code*> kept_;
  std::vector<Code*> swept_;
  std::vector<DispatchTable*> tables_;
  ptrdiff_t visited_bytes_ = 0;
};

}  // namespace

void count_new_code(const Code& code) { allowance -= static_cast<ptrdiff_t>(code.bytes()); }

void sweep_if_due() {
  ptrdiff_t left = allowance.load(std::memory_order_relaxed);
  if (left >= 0 || !allowance.compare_exchange_strong(left, kLeastInterval)) return;
  runtime().run_stopped([] { Sweep().run(); }, "SweepCode");
  release_image_pages();
}

}  // namespace vm
