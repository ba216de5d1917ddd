#pragma once

#include <map>

#include "gc/events/survey.h"
#include "lab/teach/program.h"

// The state of a scenario at one step. A place is an offset from the start of the heap.

namespace lab::teach {

/// An object has none if no trace is under way, or if the trace does not decide about it.
enum class Colour : uint8_t { none, white, grey, black };

struct ObjectState {
  /// `garbage` was found dead but still takes up room. `lost` is the victim of a fault.
  enum class Life : uint8_t { unborn, refused, alive, garbage, freed, lost };

  Life life = Life::unborn;
  size_t place = 0;
  std::optional<size_t> old_place{};
  std::optional<size_t> new_place{};
  Colour colour = Colour::none;
  unsigned age = 0;
  std::optional<size_t> count{};
  bool is_root = false;
  bool is_notified = false;
  std::vector<ObjectId> slots{};

  bool is_alive() const { return life == Life::alive; }
  bool operator==(const ObjectState&) const = default;
};

struct Extent {
  size_t place = 0;
  size_t bytes = 0;

  bool contains(size_t other) const { return other - place < bytes; }
  bool overlaps(Extent other) const { return contains(other.place) || other.contains(place); }
  auto operator<=>(const Extent&) const = default;
};

struct AreaState {
  std::string name;
  gc::Area::Kind kind;
  Extent extent;
  size_t used_bytes;
  size_t cell_bytes;
  bool keeps_garbage;

  bool operator==(const AreaState&) const = default;
};

/// A reference in a remembered set.
struct Remembered {
  ObjectId holder;
  ObjectId target;

  auto operator<=>(const Remembered&) const = default;
};

inline const std::string kWorkQueue = "Work queue";
inline const std::string kBarrierLog = "Barrier log";

struct Snapshot {
  std::vector<ObjectState> objects;
  std::vector<AreaState> areas;
  std::vector<Extent> free_cells;
  std::vector<Extent> dirty_cards;
  std::vector<Remembered> remembered;
  std::map<std::string, std::vector<ObjectId>> queues;
  std::map<size_t, Extent> buffers;  ///< By thread.

  const AreaState* area_at(size_t place) const;
  /// The objects that have names and satisfy `test(id)`.
  std::vector<ObjectId> select(const Script& script, const std::function<bool(ObjectId)>& test) const;
  bool operator==(const Snapshot&) const = default;
};

/// The colours and the queue of a trace.
struct TraceState {
  std::vector<Colour> colours;  ///< Empty if there is no trace.
  std::vector<ObjectId> queue;
};

/// Reads the heap. `last` tells which dead objects were still in memory, where in a pause they all stay.
Snapshot take_snapshot(const Script& script, Program& program, const TraceState& trace, const Snapshot& last,
                       bool in_pause);

}  // namespace lab::teach
