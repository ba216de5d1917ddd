#pragma once

#include "gc/driver/world_stop.h"
#include "gc/heap/concurrent_collection.h"

namespace gc {

class Verifier;

/// All that happens around a collector's work in a pause: buffers, barriers, references, verification and the record.
class Pauses {
 public:
  Pauses(Host& host, HeapContext& heap, Collector& collector, ReferenceProcessor& references, MutatorSet& mutators,
         WorldStop& world, Publisher& publisher);
  ~Pauses();

  // These three are for a stopped world.

  void run(Mutator& mutator, PauseKind kind, const Cause& cause, Scope scope, const std::function<void()>& collect);
  void run_for_cycle(Mutator& mutator, const WantedPause& wanted, const std::function<void()>& work);
  /// The first fault in the heap, or "".
  std::string find_fault();

  /// Runs `wait`, which holds up the calling mutator alone, and records that as a pause.
  void stall(const std::function<void()>& wait);

 private:
  void begin(Pause& pause);
  void end(Mutator& mutator, Pause& pause);
  void verify(std::string_view when, const Pause& pause);

  Host& host_;
  HeapContext& heap_;
  Collector& collector_;
  ReferenceProcessor& references_;
  MutatorSet& mutators_;
  WorldStop& world_;
  Publisher& publisher_;
  bool verify_before_;
  bool verify_after_;
  std::unique_ptr<Verifier> verifier_;
  std::atomic<size_t> stall_number_{0};  ///< That of the cycle or the full collection that a stall waits for.
};

}  // namespace gc
