#pragma once

#include <chrono>

#include "gc/events/events.h"

namespace gc {

/// The heap's clock, and what a collector has to say of the pause in progress.
class Journal {
 public:
  double now_ms() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  }

  /// Runs `work`, and records how long it took. `name` must outlive the heap, as a literal does.
  void phase(std::string_view name, auto work) {
    double start = now_ms();
    work();
    pause_.phases.push_back({name, start, now_ms() - start});
  }

  void note(std::string_view tags, LogLevel level, std::string text) {
    pause_.notes.push_back({tags, level, std::move(text)});
  }

  /// Says why the collector decided as it did.
  void explain(std::string text) { note("gc,ergo", LogLevel::info, std::move(text)); }

  /// A collection of part of the heap says how much it found alive. Otherwise that is all that is in use afterwards.
  void set_surviving_bytes(size_t bytes) { pause_.surviving_bytes = bytes; }

  Pause& pause() { return pause_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Pause pause_;
};

}  // namespace gc
