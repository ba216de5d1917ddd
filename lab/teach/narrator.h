#pragma once

#include "gc/events/events.h"
#include "lab/teach/snapshot.h"

namespace lab::teach {

/// Says in one sentence what happened between two snapshots, and why. It knows no collector: all that it says follows
/// from the difference.
class Narrator {
 public:
  Narrator(const Script& script, const Snapshot& before, const Snapshot& after)
      : script_(script), before_(before), after_(after) {}

  // Each of these is empty if nothing is to be seen.

  std::string trace_started() const;
  std::string root_visited(ObjectId id) const;
  std::string edge_followed(ObjectId id) const;
  std::string collector_worked() const;

  std::string allocated(ObjectId id, ObjectId holder) const;
  std::string garbage_allocated(size_t count) const;
  /// `deed` is what the program did, as in "A now refers to B". What its barrier did is added.
  std::string stored(const std::string& deed) const;
  std::string pause_started(const gc::Pause& pause, ObjectId waiting) const;
  std::string pause_ended(const gc::Pause& pause, size_t used_after) const;

  /// As in "A, B and C".
  std::string names(const std::vector<ObjectId>& ids) const;

 private:
  using Test = bool (*)(const ObjectState& before, const ObjectState& after);

  const std::string& name(ObjectId id) const { return script_.objects[id].name; }
  std::vector<ObjectId> changed(Test test) const;
  std::string area_of(ObjectId id) const;
  std::string why_reached(ObjectId id) const;
  std::string reached(ObjectId id) const;
  std::string why_queued(ObjectId id) const;

  std::string marks() const;
  std::string references() const;
  std::string counts() const;
  std::string deaths() const;
  std::string moves() const;
  std::string reclaimed() const;
  std::string cards() const;
  std::string barrier() const;

  const Script& script_;
  const Snapshot& before_;
  const Snapshot& after_;
};

}  // namespace lab::teach
