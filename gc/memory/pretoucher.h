#pragma once

#include <mutex>
#include <vector>

#include "gc/base/mutator_costs.h"
#include "gc/memory/mapping.h"

namespace gc {

/// Takes the page faults that the next collection would otherwise take in its pause. The mutators do it as they
/// allocate: a few pages at a time, so that none is held up, and as late as will do, since the program may end first.
class Pretoucher {
 public:
  /// It leaves `huge` alone: to fault in a huge page can take milliseconds, which had better be in a logged pause.
  Pretoucher(MutatorCosts& costs, Range huge) : costs_(costs), huge_(huge) {}

  /// The next collection will write to `pages`, once about `free_bytes` have been allocated. With no mutator running.
  void expect(std::vector<Range> pages, size_t free_bytes);

  /// For a mutator that has allocated `bytes` since its last call.
  void keep_pace(size_t bytes);

 private:
  void touch(size_t bytes);

  MutatorCosts& costs_;
  Range huge_;
  std::mutex mutex_;
  std::vector<Range> pages_;
  std::atomic<ptrdiff_t> due_bytes_{0};  ///< How far it is behind. Negative while it is too early.
  std::atomic<bool> is_done_{true};
};

}  // namespace gc
